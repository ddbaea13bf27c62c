package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Topics;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Server} starts with. Each setter checks its argument, and takes null to keep the
 * default, so that an absent flag can be passed on as it is. Not safe for use by several threads.
 */
public final class ServerSettings {
  /** The folder of the admin token and the default database. */
  public static final Path DEFAULT_DATA_FOLDER = Path.of("onward-data");

  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([^:\\s/]+)):(\\d{1,5})");

  @Nullable String db;
  String host = "127.0.0.1";
  int port = 7470;
  @Nullable Path config;
  Path dataFolder = DEFAULT_DATA_FOLDER;
  @Nullable String token;
  @Nullable String publicUrl;
  int maxBody = Limits.DEFAULT_BODY_BYTES;
  @Nullable Duration retention;
  List<String> dropUnrouted = List.of();
  @Nullable String schema;
  @Nullable Tls tls;
  Duration shutdownTimeout = Duration.ofSeconds(20);
  Duration clientTimeout = Duration.ofSeconds(30);
  long bufferBytes = Runtime.getRuntime().maxMemory() / 4;

  /** A SQLite file, or a {@code postgresql://}, {@code postgres://} or JDBC URL. */
  public ServerSettings db(@Nullable String db) {
    if (db != null && db.isBlank()) {
      throw new InvalidException("--db is empty; give a file or a postgresql:// URL");
    }
    this.db = db;
    return this;
  }

  /** {@code HOST:PORT}, by default {@code 127.0.0.1:7470}. Port 0 takes any free one. */
  public ServerSettings listen(@Nullable String address) {
    if (address != null) {
      Matcher parts = ADDRESS.matcher(address.strip());
      if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
        throw new InvalidException(
            "--listen is " + Limits.quote(address) + "; give HOST:PORT, such as 0.0.0.0:7470");
      }
      host = parts.group(1) == null ? parts.group(2) : parts.group(1);
      port = Integer.parseInt(parts.group(3));
    }
    return this;
  }

  /** The YAML file of subscriptions and sources to apply at start. */
  public ServerSettings config(@Nullable Path file) {
    config = file;
    return this;
  }

  /** The folder of the admin token and the default database. */
  public ServerSettings dataFolder(@Nullable Path folder) {
    dataFolder = folder == null ? DEFAULT_DATA_FOLDER : folder;
    return this;
  }

  /** The admin token. By default, or if it is blank, the one kept in the data folder. */
  public ServerSettings token(@Nullable String token) {
    this.token = token == null || token.isBlank() ? null : AdminToken.check("ONWARD_TOKEN", token);
    return this;
  }

  /** The URL that others reach this server at, which callback URLs start with. */
  public ServerSettings publicUrl(@Nullable String url) {
    if (url != null && !isBaseUrl(url.strip())) {
      throw new InvalidException(
          "--public-url must be an http or https URL with no password or query,"
              + " such as https://onward.example.com");
    }
    publicUrl = url == null ? null : url.strip().replaceFirst("/+$", "");
    return this;
  }

  /** The largest body, in bytes: 1 MiB by default, and at most 64 MiB. */
  public ServerSettings maxBody(@Nullable Integer bytes) {
    maxBody = bytes == null ? Limits.DEFAULT_BODY_BYTES : bytes;
    return this;
  }

  /** How long after its publish a finished message is kept. By default 7 days. */
  public ServerSettings retention(@Nullable Duration retention) {
    this.retention = retention;
    return this;
  }

  /**
   * Patterns of the topics whose unrouted messages are deleted, not parked, after the retention.
   */
  public ServerSettings dropUnrouted(@Nullable List<String> patterns) {
    dropUnrouted =
        patterns == null
            ? List.of()
            : patterns.stream()
                .map(pattern -> Topics.checkPattern("--drop-unrouted", pattern))
                .toList();
    return this;
  }

  /** The PostgreSQL schema of Onward's tables. */
  public ServerSettings schema(@Nullable String schema) {
    this.schema = schema;
    return this;
  }

  /** Serves HTTPS with a certificate chain and its private key, both PEM files. */
  public ServerSettings tls(@Nullable Path certificate, @Nullable Path key) {
    if ((certificate == null) != (key == null)) {
      throw new InvalidException("TLS needs a certificate and its key; give both files");
    }
    tls = certificate == null || key == null ? null : new Tls(certificate, key);
    return this;
  }

  /** How long a stopping server waits for running attempts. By default 20 seconds. */
  public ServerSettings shutdownTimeout(@Nullable Duration timeout) {
    shutdownTimeout = timeout == null ? shutdownTimeout : timeout;
    return this;
  }

  private static boolean isBaseUrl(String text) {
    try {
      URI url = new URI(text);
      return text.matches("(?i)https?://[^/@?#]+(/[^?#]*)?") && url.getAuthority() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}

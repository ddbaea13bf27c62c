package dev.onward.bridges.broker;

import dev.onward.Fields;
import dev.onward.InvalidException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker is and how to sign in to it.
 *
 * @param hosts one or more, unresolved; an IPv6 address is in brackets
 * @param path what follows the hosts, decoded and without its slash; often empty
 * @param username from the URL or the field of that name
 * @param password from the URL or the field of that name
 * @param tls null for a plain connection
 */
public record Endpoint(
    List<InetSocketAddress> hosts,
    String path,
    @Nullable String username,
    @Nullable String password,
    @Nullable Tls tls) {
  /** How long a broker has to accept a connection, or to answer a question about itself. */
  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final Pattern URL =
      Pattern.compile("(\\w+)://(?:([^:/@?;]*)(?::(.*))?@)?([^/@?]+)(?:/([^/@?]*))?");
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::([0-9]{1,5}))?");
  private static final int LAST_PORT = 65_535;

  /**
   * A broker's URLs.
   *
   * @param plain the scheme without TLS
   * @param port its usual port
   * @param secure the scheme with TLS
   * @param securePort its usual port
   * @param hasPath whether a name may follow the hosts
   */
  public record Scheme(String plain, int port, String secure, int securePort, boolean hasPath) {}

  /** The fields that {@link #read} reads, and these. */
  public static List<String> fields(String... more) {
    return Stream.concat(Stream.of("url", "username", "password", "tls"), Stream.of(more)).toList();
  }

  /** Reads the URL, credentials and TLS settings. An error never repeats the URL. */
  public static Endpoint read(Fields fields, Scheme scheme) {
    Matcher url = URL.matcher(fields.required("url").strip());
    if (!url.matches()) {
      throw malformed(fields, scheme);
    }
    boolean secure = url.group(1).equalsIgnoreCase(scheme.secure());
    String path = Objects.requireNonNullElse(url.group(5), "");
    if (!(secure || url.group(1).equalsIgnoreCase(scheme.plain()))
        || !(scheme.hasPath() || path.isEmpty())) {
      throw malformed(fields, scheme);
    }
    Tls tls = Tls.read(fields, secure);
    List<InetSocketAddress> hosts = new ArrayList<>();
    for (String address : url.group(4).split(",", -1)) {
      Matcher host = HOST.matcher(address.strip());
      if (!host.matches()) {
        throw malformed(fields, scheme);
      }
      int usual = tls == null ? scheme.port() : scheme.securePort();
      int port = host.group(2) == null ? usual : Integer.parseInt(host.group(2));
      if (port < 1 || port > LAST_PORT) {
        throw malformed(fields, scheme);
      }
      hosts.add(InetSocketAddress.createUnresolved(host.group(1), port));
    }
    return new Endpoint(
        List.copyOf(hosts),
        Template.decode(path),
        credential(fields, "username", url.group(2)),
        credential(fields, "password", url.group(3)),
        tls);
  }

  /** Each host as {@code host:port}. */
  public List<String> addresses() {
    return hosts.stream().map(host -> host.getHostString() + ":" + host.getPort()).toList();
  }

  /** The addresses, without credentials. */
  @Override
  public String toString() {
    return String.join(",", addresses());
  }

  private static @Nullable String credential(Fields fields, String field, @Nullable String inUrl) {
    Optional<String> given = fields.text(field);
    if (inUrl != null && given.isPresent()) {
      throw new InvalidException(fields.path(field) + " is also in the url; keep one");
    }
    return inUrl == null ? given.orElse(null) : Template.decode(inUrl);
  }

  private static InvalidException malformed(Fields fields, Scheme scheme) {
    return new InvalidException(
        "%s is malformed; write it as %s://user:password@host:%d%s, or with %s:// for TLS"
            .formatted(
                fields.path("url"),
                scheme.plain(),
                scheme.port(),
                scheme.hasPath() ? "/vhost" : "",
                scheme.secure()));
  }
}

package dev.onward.server.cli;

import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Run the server: the HTTP API, the console and deliveries.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer =
        "%nThe admin token is ONWARD_TOKEN or ONWARD_TOKEN_FILE, or else is kept in the data folder.")
final class ServeCommand implements Callable<Integer> {
  private final Shell shell;

  @Option(
      names = "--db",
      paramLabel = "FILE|URL",
      description =
          "A SQLite file, or postgresql://user:password@host:port/name, or a JDBC URL. By default"
              + " onward.db in the data folder. [ONWARD_DB] [ONWARD_DB_FILE]")
  @Nullable String db;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "By default 127.0.0.1:7470. [ONWARD_LISTEN]")
  @Nullable String listen;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Subscriptions and sources to apply at start, in YAML. [ONWARD_CONFIG]")
  @Nullable Path config;

  @Option(
      names = "--data",
      paramLabel = "FOLDER",
      description = "The data folder. By default onward-data. [ONWARD_DATA]")
  @Nullable Path data;

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description = "Where others reach this server, for callbacks. [ONWARD_PUBLIC_URL]")
  @Nullable String publicUrl;

  @Option(
      names = "--max-body",
      paramLabel = "SIZE",
      description = "The largest body: 1MiB by default, up to 64MiB. [ONWARD_MAX_BODY]")
  @Nullable String maxBody;

  @Option(
      names = "--retention",
      paramLabel = "DURATION",
      description = "How long finished messages are kept. By default 7d. [ONWARD_RETENTION]")
  @Nullable String retention;

  @Option(
      names = "--drop-unrouted",
      paramLabel = "PATTERN",
      split = "[,\\s]+",
      splitSynopsisLabel = ",",
      description =
          "Topics whose unrouted messages are deleted, not parked, when the retention ends."
              + " Repeatable. [ONWARD_DROP_UNROUTED]")
  @Nullable List<String> dropUnrouted;

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "The PostgreSQL schema of Onward's tables. [ONWARD_SCHEMA]")
  @Nullable String schema;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve HTTPS with this PEM certificate chain. [ONWARD_TLS_CERT]")
  @Nullable Path tlsCert;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's PEM private key. [ONWARD_TLS_KEY]")
  @Nullable Path tlsKey;

  @Option(
      names = "--shutdown-timeout",
      paramLabel = "DURATION",
      description =
          "How long a stop waits for running attempts. By default 20s. [ONWARD_SHUTDOWN_TIMEOUT]")
  @Nullable String shutdownTimeout;

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      description = "text, the default, or json. [ONWARD_LOG_FORMAT]")
  LogLayout.Format logFormat = LogLayout.Format.TEXT;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      description = "error, warn, info (the default) or debug. [ONWARD_LOG_LEVEL]")
  Level logLevel = Level.INFO;

  ServeCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws InterruptedException {
    Logging.start(logFormat, logLevel);
    // The JDK aborts a handshake whose server name has an underscore. With one certificate the name
    // is not needed. The property is read once, before the first use of TLS.
    System.getProperties().putIfAbsent("jdk.tls.server.disableExtensions", "server_name");
    Server server =
        Server.start(
            new ServerSettings()
                .db(db != null ? db : shell.findSecret("ONWARD_DB").orElse(null))
                .listen(listen)
                .config(config)
                .dataFolder(data)
                .token(shell.findSecret("ONWARD_TOKEN").orElse(null))
                .publicUrl(publicUrl)
                .maxBody(Values.size("--max-body", maxBody))
                .retention(Values.duration("--retention", retention))
                .dropUnrouted(dropUnrouted)
                .schema(schema)
                .tls(tlsCert, tlsKey)
                .shutdownTimeout(Values.duration("--shutdown-timeout", shutdownTimeout)));
    Runtime.getRuntime().addShutdownHook(new Thread(server::close, "onward-stop"));
    String listening = "Onward is listening on " + server.url();
    if (logFormat == LogLayout.Format.JSON) {
      shell.print(
          Json.object()
              .put("message", listening)
              .put("url", server.url())
              .put("console", ConsoleCommand.HINT)
              .toString());
    } else {
      shell.printLines(listening + "\n" + ConsoleCommand.formatStartupLine(shell, server));
    }
    // Only a signal ends the server.
    new CountDownLatch(1).await();
    return 0;
  }
}

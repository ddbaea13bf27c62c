package dev.onward.server.cli;

import dev.onward.Schema;
import dev.onward.server.StoreLocation;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "schema", description = "Print the DDL of Onward's tables, to apply it yourself.")
final class SchemaCommand implements Runnable {
  private final Shell shell;

  @Parameters(
      paramLabel = "STORE",
      arity = "0..1",
      description = "postgresql or sqlite. By default that of --db, or else postgresql.")
  @Nullable Schema store;

  @Option(
      names = "--db",
      paramLabel = "FILE|URL",
      description =
          "The database that the DDL is for. It is not opened. [ONWARD_DB] [ONWARD_DB_FILE]")
  @Nullable String db;

  @Option(
      names = "--from-version",
      paramLabel = "N",
      description =
          "Print only the migration from this schema version. Onward 0.1.0 has version 1.")
  @Nullable Integer fromVersion;

  SchemaCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void run() {
    Schema schema = Objects.requireNonNullElseGet(store, this::detectStoreKind);
    shell.printLines(fromVersion == null ? schema.ddl() : schema.migration(fromVersion));
  }

  private Schema detectStoreKind() {
    return Optional.ofNullable(db)
        .or(() -> shell.findSecret("ONWARD_DB"))
        .map(value -> StoreLocation.parse(value).kind())
        .orElse(Schema.POSTGRESQL);
  }
}

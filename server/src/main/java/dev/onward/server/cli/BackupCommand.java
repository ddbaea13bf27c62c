package dev.onward.server.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = "Copy a running server's SQLite store to a file.",
    footer = "%nTo restore: onward serve --db FILE. On PostgreSQL, use pg_dump.")
final class BackupCommand extends RemoteCommand {
  @Parameters(paramLabel = "FILE", description = "A file that does not exist yet.")
  Path file = Path.of("");

  BackupCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    remote.download(api, Api.path("backup"), file);
  }
}

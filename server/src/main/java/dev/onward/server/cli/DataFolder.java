package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.server.AdminToken;
import dev.onward.server.ServerSettings;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Where a command finds its token. */
final class DataFolder {
  private final Shell shell;

  @Option(
      names = "--data",
      paramLabel = "FOLDER",
      order = 902,
      scope = ScopeType.INHERIT,
      description =
          "Where the admin token is kept, if ONWARD_TOKEN is not set. By default onward-data."
              + " [ONWARD_DATA]")
  Path folder = ServerSettings.DEFAULT_DATA_FOLDER;

  DataFolder(Shell shell) {
    this.shell = shell;
  }

  Optional<String> token() {
    Optional<String> given = shell.findSecret("ONWARD_TOKEN").map(String::strip);
    if (given.isPresent() && !given.get().matches("\\p{Graph}+")) {
      throw new InvalidException(
          "ONWARD_TOKEN holds spaces or other stray characters; copy it anew");
    }
    return given.or(() -> AdminToken.find(folder));
  }

  OnwardException noToken() {
    return new OnwardException(
        "there is no token in "
            + folder.toAbsolutePath()
            + "; start onward serve in this folder, give its --data, or set ONWARD_TOKEN");
  }
}

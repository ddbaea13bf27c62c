package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.event.Level;

/**
 * The workload from which the launcher creates its AOT cache: it starts a server on a free loopback
 * port, and runs the common commands against it.
 */
public final class AotTrainingRun {
  private static final List<String> COMMANDS =
      List.of(
          "--help",
          "token",
          "subscribe training training pull",
          "publish training {}",
          "publish training",
          "status",
          "parked groups",
          "parked list");

  private AotTrainingRun() {}

  /** {@code args[0]} is the server's data directory, which the caller deletes afterwards. */
  public static void main(String[] args) {
    Logging.start(LogLayout.Format.TEXT, Level.INFO);
    String token = UUID.randomUUID().toString();
    ServerSettings settings =
        new ServerSettings().dataFolder(Path.of(args[0])).listen("127.0.0.1:0").token(token);
    try (Server server = Server.start(settings)) {
      Map<String, String> variables = Map.of("ONWARD_URL", server.url(), "ONWARD_TOKEN", token);
      COMMANDS.forEach(command -> runCommand(command, variables));
    }
    System.exit(0);
  }

  private static void runCommand(String command, Map<String, String> variables) {
    Shell shell =
        new Shell(
            new ByteArrayInputStream("{}\n".getBytes(UTF_8)),
            OutputStream.nullOutputStream(),
            System.err,
            variables,
            Set.of(1, 2));
    int status = Main.run(shell, command.split(" ", -1));
    if (status != 0) {
      throw new IllegalStateException("'onward " + command + "' exited with status " + status);
    }
  }
}

package dev.onward.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bench.harness.Trial;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.ServerProcess;
import java.io.BufferedReader;
import java.time.Duration;
import java.util.List;

/** The {@code ./onward} command, as users run it. */
public final class Launcher {
  private Launcher() {}

  /** A command that is not yet started, with the admin token of the benchmarks' servers. */
  public static ProcessBuilder command(String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(Trial.root().resolve("onward").toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> name.startsWith("ONWARD_"));
    builder.environment().put("ONWARD_TOKEN", ServerProcess.TOKEN);
    return builder;
  }

  /** How long {@code serve} takes to print its address, which it does once it is ready. */
  public static Duration timeToServe(Trial trial, String database) throws Exception {
    String address = "127.0.0.1:" + Programs.freePort();
    ProcessBuilder serve =
        command("serve", "--db", database, "--listen", address)
            .directory(trial.folder().toFile())
            .redirectErrorStream(true);
    long start = System.nanoTime();
    Process server = serve.start();
    try (BufferedReader output = server.inputReader(UTF_8)) {
      Trial.check(
          output
              .lines()
              .peek(System.err::println)
              .anyMatch(line -> line.contains("http://" + address)),
          "the server did not start");
      return Duration.ofNanos(System.nanoTime() - start);
    } finally {
      server.destroy();
      server.waitFor();
    }
  }
}

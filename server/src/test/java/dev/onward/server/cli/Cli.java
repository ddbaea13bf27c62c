package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs commands in this JVM, as a shell would. */
record Cli(Map<String, String> variables, Set<Integer> terminals) {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  record Result(int status, String out, String err) {
    String ok() {
      assertThat(status).as(err).isZero();
      return out;
    }

    JsonNode json() {
      return JsonMapper.shared().readTree(ok());
    }

    /** The one line that a failed command printed. */
    String failure() {
      assertThat(status).as(out).isNotZero();
      assertThat(err).startsWith("onward: ").hasLineCount(1);
      return err;
    }
  }

  static Cli of(String url, String token) {
    return new Cli(Map.of("ONWARD_URL", url, "ONWARD_TOKEN", token), Set.of());
  }

  Cli with(String name, String value) {
    Map<String, String> all = new HashMap<>(variables);
    all.put(name, value);
    return new Cli(all, terminals);
  }

  Cli atTerminal(Integer... streams) {
    return new Cli(variables, Set.of(streams));
  }

  Result run(String... args) {
    return pipe("", args);
  }

  Result pipe(String input, String... args) {
    return pipe(new ByteArrayInputStream(input.getBytes(UTF_8)), args);
  }

  Result pipe(InputStream in, String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(new Shell(in, out, new PrintStream(err, true, UTF_8), variables, terminals), args);
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Runs a command that goes on until its reader leaves, which it does once it has seen enough. */
  String follow(Predicate<String> enough, String... args) throws Exception {
    ByteArrayOutputStream seen = new ByteArrayOutputStream();
    OutputStream reader =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            seen.write(b);
            if (b == '\n' && enough.test(seen.toString(UTF_8))) {
              throw new IOException("Broken pipe");
            }
          }
        };
    Shell shell =
        new Shell(InputStream.nullInputStream(), reader, System.err, variables, terminals);
    assertThat(
            CompletableFuture.supplyAsync(() -> Main.run(shell, args))
                .get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
        .isEqualTo(141);
    return seen.toString(UTF_8);
  }
}

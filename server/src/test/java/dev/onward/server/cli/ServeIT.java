package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.ServerProcess;
import dev.onward.server.Http;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The commands that run a server, as processes. */
class ServeIT {
  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void killAll() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void variablesStandInForFlagsAndAFlagWins() throws Exception {
    Map<String, String> variables =
        Map.of(
            "ONWARD_LISTEN",
            "nonsense",
            "ONWARD_DB",
            "${a}$$.db",
            "ONWARD_MAX_BODY",
            "1KiB",
            "ONWARD_LOG_FORMAT",
            "json",
            "ONWARD_CONFIG",
            "");
    Process server = start(variables, "serve", "--listen", "127.0.0.1:0");
    JsonNode greeting = JsonMapper.shared().readTree(printed("\\{.*}").group());
    String url = greeting.path("url").asString();
    Cli cli = new Cli(Map.of("ONWARD_URL", url, "ONWARD_DATA", folder + "/onward-data"), Set.of());

    assertThat(greeting.toString()).contains("onward console").doesNotContain("onw_");
    assertThat(cli.run("status", "--json").json().path("maxBody").asInt()).isEqualTo(1024);
    assertThat(folder.resolve("${a}$$.db")).isNotEmptyFile();
    server.destroy();
    assertThat(server.waitFor(2, TimeUnit.MINUTES)).isTrue();
    assertThat(Files.readAllLines(folder.resolve("err")))
        .allMatch(line -> JsonMapper.shared().readTree(line).has("level"));
  }

  @Test
  void aPortInUseIsOneLine() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(failure("--listen", "127.0.0.1:" + taken.getLocalPort()))
          .contains("" + taken.getLocalPort(), "in use");
    }
  }

  @Test
  void aFolderThatCannotBeWrittenIsOneLine() throws Exception {
    Files.createFile(folder.resolve("file"));
    assertThat(failure("--db", "file/onward.db")).contains("file/onward.db");
  }

  @Test
  void anUnreachableDatabaseIsOneLineWithoutThePassword() throws Exception {
    assertThat(
            failure("--db", "postgresql://onward:hunter2@127.0.0.1:" + Programs.freePort() + "/a"))
        .contains("127.0.0.1")
        .doesNotContain("hunter2");
  }

  @Test
  void aWrongPasswordIsOneLineWithoutThePassword() throws Exception {
    try (Postgres postgres = Postgres.create("fsync=off")) {
      postgres.stop();
      Files.writeString(
          postgres.folder().resolve("data/pg_hba.conf"),
          "host all all 127.0.0.1/32 scram-sha-256\n");
      postgres.start();
      assertThat(
              failure(
                  "--db", "postgresql://onward:hunter2@127.0.0.1:" + postgres.port() + "/postgres"))
          .contains("password")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void theDemosRepairWorksAsItIsPrintedAndNothingIsLeftBehind() throws Exception {
    Process demo = start(Map.of(), "demo");
    Matcher exports = printed("ONWARD_URL=(\\S+) ONWARD_TOKEN=(.+)");
    assertThat(Files.readString(folder.resolve("out")))
        .contains("onward console")
        .doesNotContain("onw_");
    String token = Programs.run(folder, List.of("sh", "-c", "echo " + exports.group(2)));
    Matcher repair = printed("onward parked edit (\\S+) --body '(.*)'");
    Cli.of(exports.group(1), token)
        .run("parked", "edit", repair.group(1), "--body", repair.group(2))
        .ok();
    printed("Repaired");
    printed("Retries");
    demo.destroy();

    assertThat(demo.waitFor(2, TimeUnit.MINUTES)).isTrue();
    assertThat(folder).isDirectoryNotContaining("glob:**/onward-d*");
  }

  @Test
  void omitsSignInLinkFromRedirectedOutputAndReadsSecretFiles() throws Exception {
    Files.writeString(folder.resolve("token"), "token-from-file\n");
    Files.writeString(folder.resolve("db"), "store/shop.db\n");
    start(
        Map.of("ONWARD_TOKEN_FILE", "token", "ONWARD_DB_FILE", "db"),
        "serve",
        "--listen",
        "127.0.0.1:0");

    Cli cli = Cli.of(printed("listening on (\\S+)\\n.*onward console").group(1), "token-from-file");
    cli.run("publish", "a", "{}").ok();

    assertThat(Files.readString(folder.resolve("out")) + Files.readString(folder.resolve("err")))
        .doesNotContain("onw_", "sign-in?");
    try (Stream<Path> files = Files.list(folder.resolve("store"))) {
      assertThat(files.toList())
          .contains(folder.resolve("store/shop.db"), folder.resolve("store/shop.db-wal"))
          .allSatisfy(file ->
              assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                  .isEqualTo("rw-------"));
    }
  }

  @ParameterizedTest
  @CsvSource({"text, true", "json, false"})
  void printsSignInLinkToATerminalUnlessTheFormatIsJson(String format, boolean linkExpected)
      throws Exception {
    String serve =
        ServerProcess.command(List.of("-XX:TieredStopAtLevel=1")).stream()
            .collect(
                Collectors.joining(
                    "' '", "exec '", "' serve --listen 127.0.0.1:0 --log-format " + format));
    // script(1) runs the command on a pseudo-terminal.
    Process terminal =
        new ProcessBuilder(Programs.find("script").toString(), "-qfc", serve, "/dev/null")
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("out").toFile())
            .start();
    started.add(terminal);
    try {
      assertThat(printed("sign-in\\?link=|onward console").group().startsWith("sign-in"))
          .isEqualTo(linkExpected);
    } finally {
      terminal.descendants().forEach(ProcessHandle::destroyForcibly);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void parksUnroutedMessagesUnlessAPatternDropsThem(boolean useFlags) throws Exception {
    Files.writeString(folder.resolve("onward.yaml"), "dropUnrouted: [trace]");
    String serve = "serve --listen 127.0.0.1:0 --retention 1s --config onward.yaml";
    start(
        Map.of(
            "ONWARD_TOKEN",
            "token",
            "ONWARD_DROP_UNROUTED",
            useFlags ? "order" : "debug.>, ping\n"),
        (useFlags ? serve + " --drop-unrouted debug.> --drop-unrouted ping" : serve)
            .split(" ", -1));
    Http http = new Http(printed("listening on (\\S+)\\n").group(1), "token");
    Cli cli = Cli.of(http.url(), http.token());
    Stream.of("debug.sql", "ping", "trace", "order").forEach(topic -> http.publish(topic, topic));

    Http.patiently().until(() -> http.get("/v1/status").text("/unrouted").equals("0"));

    assertThat(http.get("/v1/parked").each("topic")).containsExactly("order");
    assertThat(http.get("/v1/parked?reason=unrouted").each("reason")).containsExactly("unrouted");
    assertThat(cli.run("parked", "groups").ok()).contains("unrouted");
    assertThat(cli.run("status").ok()).contains("0 invalid", "1 message parked as unrouted");
    http.subscribe("order");
    assertThat(cli.run("parked", "retry", "--reason", "unrouted").ok()).contains("1 delivery");
    assertThat(Http.body(http.pull("order"))).isEqualTo("order");
  }

  private Process start(Map<String, String> variables, String... arguments) throws IOException {
    List<String> command =
        ServerProcess.command(List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + folder));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    builder
        .redirectOutput(folder.resolve("out").toFile())
        .redirectError(folder.resolve("err").toFile());
    Process process = builder.start();
    started.add(process);
    return process;
  }

  private Matcher printed(String regex) {
    return await()
        .atMost(Cli.PATIENCE)
        .until(
            () -> Pattern.compile(regex).matcher(Files.readString(folder.resolve("out"))),
            Matcher::find);
  }

  private String failure(String flag, String value) throws Exception {
    Process server = start(Map.of("ONWARD_LISTEN", "127.0.0.1:0"), "serve", flag, value);
    assertThat(server.waitFor(2, TimeUnit.MINUTES)).isTrue();
    return new Cli.Result(
            server.exitValue(),
            Files.readString(folder.resolve("out")),
            Files.readString(folder.resolve("err")))
        .failure();
  }
}

package dev.onward.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
  private static final String VERSION = System.getProperty("onward.version");
  private static final String JVM_WARNING = "WARNING:|VM warning|\\[(warning|error) *]";

  @TempDir Path folder;
  private final int port = Programs.freePort();

  @Test
  void unpackedElsewhereItRunsTheReadmesCommandsAndDelivers() throws Exception {
    Path home = unpack();
    Files.createSymbolicLink(folder.resolve("onward"), home.resolve("onward"));
    List<String> received = new CopyOnWriteArrayList<>();
    HttpServer endpoint =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    endpoint.createContext(
        "/",
        exchange -> {
          received.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    endpoint.start();
    Path log = folder.resolve("server.log");
    Process server = shell("exec ./onward serve").redirectOutput(log.toFile()).start();
    try {
      waitForText(log, "listening");
      assertThat(run("./onward --version")).isEqualTo("onward " + VERSION + "\n");
      String firstDelivery = ManualTest.blocks(ManualTest.ROOT.resolve("README.md"), "sh").get(1);
      assertThat(
              run("set -e" + firstDelivery.replace(":9000", ":" + endpoint.getAddress().getPort())))
          .contains("billing");
      // In the C locale, as in many containers, with the UTF-8 bytes of an accented letter.
      run("./onward publish order.placed \"$(printf 'caf\\303\\251')\"");

      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(
              () -> assertThat(received).containsExactlyInAnyOrder("{\"id\": 7}", "café"));
      server.destroy();
      assertThat(server.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(log).content(UTF_8).doesNotContain("WARN", "ERROR");
    } finally {
      server.destroyForcibly().waitFor();
      endpoint.stop(0);
    }
  }

  @Test
  void itHoldsEveryLibraryThatTheJarNames() throws Exception {
    Path home = unpack();
    try (JarFile jar = new JarFile(home.resolve("onward-server.jar").toFile());
        Stream<Path> libraries = Files.list(home.resolve("lib"))) {
      assertThat(libraries.map(library -> "lib/" + library.getFileName()))
          .contains(jar.getManifest().getMainAttributes().getValue("Class-Path").split(" ", -1));
    }
  }

  @Test
  void serverAndCommandsPrintNoJvmWarning() throws Exception {
    Files.createSymbolicLink(folder.resolve("onward"), unpack().resolve("onward"));
    assertThat(run("./onward --version")).isEqualTo("onward " + VERSION + "\n");
    Path log = folder.resolve("server.log");
    // SQLite loads a native library, and both the HTTP server and the MQTT client load Netty.
    try (ServerSocket broker = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      broker.setSoTimeout(120_000);
      Files.writeString(
          folder.resolve("onward.yaml"),
          """
          subscriptions:
            devices:
              topics: [order.placed]
              target: {type: mqtt, url: "mqtt://127.0.0.1:%d", remoteTopic: orders}
          """
              .formatted(broker.getLocalPort()));
      Process server =
          shell("exec ./onward serve --config onward.yaml").redirectOutput(log.toFile()).start();
      try {
        waitForText(log, "listening");
        assertThat(run("./onward publish order.placed {} && ./onward status"))
            .doesNotContainPattern(JVM_WARNING);
        broker.accept().close();
      } finally {
        server.destroyForcibly().waitFor();
      }
    }
    assertThat(log).content(UTF_8).doesNotContainPattern(JVM_WARNING);

    Process demo = shell("exec ./onward demo").redirectOutput(log.toFile()).start();
    try {
      waitForText(log, "ONWARD_URL");
    } finally {
      demo.destroy();
      demo.waitFor();
    }
    assertThat(log).content(UTF_8).doesNotContainPattern(JVM_WARNING);
  }

  @Test
  void aotCacheIsUsedOnlyWhileItMatches() throws Exception {
    Path home = unpack();
    Files.createSymbolicLink(folder.resolve("onward"), home.resolve("onward"));
    String help = run("./onward serve --help");
    assertThat(listAotCaches(home)).as("serve creates no cache").isEmpty();
    run("./onward --version");
    Path cache = listAotCaches(home).getFirst();
    assertThat(run("JAVA_OPTS=-Xlog:class+load ./onward serve --help"))
        .contains("dev.onward.server.Server source: shared objects file");

    for (String option : List.of("-XX:+UseZGC", "-XX:-UseCompactObjectHeaders", "-Xshare:off")) {
      assertThat(run("JAVA_OPTS=" + option + " ./onward serve --help")).as(option).isEqualTo(help);
    }

    Path validCache = Files.move(cache, folder.resolve("valid.cache"));
    Files.writeString(cache, "not a cache\n".repeat(1000));
    assertThat(run("./onward serve --help")).isEqualTo(help);

    Files.move(validCache, cache, StandardCopyOption.REPLACE_EXISTING);
    replaceMainClass(home.resolve("onward-server.jar"), "upgraded");
    assertThat(run("./onward serve --help")).isEqualTo("upgraded");
    assertThat(run("./onward --version")).isEqualTo("upgraded");
    assertThat(listAotCaches(home)).hasSize(1).doesNotContain(cache);
  }

  /** Keeps the modification time of {@code jar}, as unpacking a reproducible archive does. */
  private void replaceMainClass(Path jar, String output) throws IOException {
    Files.writeString(
        folder.resolve("Main.java"),
        """
        package dev.onward.server.cli;
        public class Main { public static void main(String[] args) { System.out.print("%s"); } }
        """
            .formatted(output));
    FileTime modified = Files.getLastModifiedTime(jar);
    Path tools = Path.of(System.getProperty("java.home"), "bin");
    Programs.run(folder, List.of(tools + "/javac", "-d", "classes", "Main.java"));
    Programs.run(folder, List.of(tools + "/jar", "uf", jar.toString(), "-C", "classes", "."));
    Files.setLastModifiedTime(jar, modified);
  }

  private static List<Path> listAotCaches(Path home) throws IOException {
    try (Stream<Path> files = Files.list(home)) {
      return files.filter(file -> file.getFileName().toString().startsWith("aot-")).toList();
    }
  }

  private static void waitForText(Path log, String expected) {
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(() -> assertThat(log).content(UTF_8).contains(expected));
  }

  private Path unpack() throws IOException {
    Path into = Files.createDirectory(folder.resolve("some programs"));
    Path archive = Path.of("target/onward-" + VERSION + ".tar.gz").toAbsolutePath();
    Programs.run(into, List.of("tar", "xzf", archive.toString()));
    return into.resolve("onward-" + VERSION);
  }

  private String run(String command) throws Exception {
    Process process = shell(command).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private ProcessBuilder shell(String command) {
    ProcessBuilder builder = new ProcessBuilder("sh", "-c", command).directory(folder.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("ONWARD_LISTEN", "127.0.0.1:" + port);
    builder.environment().put("ONWARD_URL", "http://127.0.0.1:" + port);
    return builder.redirectErrorStream(true);
  }
}

package dev.onward.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The launcher in a checkout, with scripts in place of Maven and Java that say how they were run.
 */
class LauncherIT {
  @TempDir Path folder;
  private Path checkout;

  private record Run(int status, String out, String err) {}

  @BeforeEach
  void makeCheckout() throws IOException {
    checkout = folder.toRealPath().resolve("a checkout");
    Files.createDirectories(checkout.resolve("core/src/main"));
    Files.writeString(checkout.resolve("core/src/main/A.java"), "");
    Files.createDirectories(checkout.resolve("scripts"));
    for (String file :
        List.of(
            "onward",
            "scripts/check-toolchain",
            "scripts/bench",
            "scripts/chaos",
            "scripts/test")) {
      Files.copy(Path.of("..", file), checkout.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.createDirectories(folder.resolve("bin"));
    Files.createSymbolicLink(folder.resolve("bin/link"), Path.of("../a checkout/onward"));
    Files.createSymbolicLink(folder.resolve("onward"), Path.of("bin/link"));
    installJava("25.0.3");
    maven("");
  }

  @Test
  void itBuildsOnceToStandardErrorAndThenBecomesJava() throws Exception {
    Process process = start("serve", "--db", "a *");
    Run first = finish(process);

    assertThat(first.err()).contains("Maven speaks");
    assertThat(first.out().lines())
        .startsWith("pid " + process.pid())
        .containsSequence("-Xmx64m", "-Dall=*", "-jar")
        .endsWith("serve", "--db", "a *")
        .doesNotContain("Maven speaks", "-XX:TieredStopAtLevel=1");
    Run second = finish(start("status"));
    assertThat(second.err()).isEmpty();
    assertThat(second.out().lines()).contains("-XX:TieredStopAtLevel=1").endsWith("status");
    assertThat(builds()).isOne();
  }

  @Test
  void aChangedSourceIsBuiltBesideTheJarThatAServerMayHaveOpen() throws Exception {
    Path first = jar(finish(start("serve")));
    Files.setLastModifiedTime(
        checkout.resolve("core/src/main/A.java"), FileTime.from(Instant.now().plusSeconds(3600)));

    assertThat(jar(finish(start("serve")))).exists().isNotEqualTo(first);
    assertThat(first).exists();
  }

  @Test
  void severalThatStartTogetherShareOneBuild() throws Exception {
    maven("sleep 0.5");
    for (Process process : List.of(start("serve"), start("serve"), start("serve"))) {
      assertThat(jar(finish(process))).exists();
    }
    assertThat(builds()).isOne();
  }

  @Test
  void aFailedBuildRunsNothingAndIsTriedAgain() throws Exception {
    maven("exit 1");
    Run failed = finish(start("serve"));
    assertThat(failed.status()).isOne();
    assertThat(failed.out()).isEmpty();
    assertThat(failed.err()).contains("onward: the build failed");

    maven("");
    assertThat(finish(start("serve")).status()).isZero();
  }

  @Test
  void theLockOfAKilledBuildIsTakenOver() throws Exception {
    Process gone = new ProcessBuilder("true").start().onExit().get();
    Path builds = Files.createDirectories(checkout.resolve("target/launcher"));
    Files.createSymbolicLink(builds.resolve("lock"), Path.of("" + gone.pid()));

    assertThat(jar(finish(start("serve")))).exists();
  }

  @ParameterizedTest
  @CsvSource({
    "onward, 1.8.0_452",
    "onward, 17.0.15",
    "onward, 24",
    "scripts/test, 17.0.15",
    "scripts/bench, 21.0.7",
    "scripts/chaos, 24-ea"
  })
  void olderJavaIsRejectedBeforeAnyBuild(String program, String version) throws Exception {
    installJava(version);

    Run run = finish(startProgram(checkout.resolve(program).toString()));

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("is Java " + version, "25 or later").hasLineCount(1);
    assertThat(checkout.resolve("builds")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({"onward, 3.9.16", "scripts/test, 3.8.7", "scripts/bench, 3.6.3"})
  void olderMavenIsRejectedBeforeAnyBuild(String program, String version) throws Exception {
    script("mvn", "echo 'Apache Maven " + version + "'");

    Run run = finish(startProgram(checkout.resolve(program).toString()));

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("is Maven " + version, "Maven 3.10 or later").hasLineCount(1);
  }

  @Test
  void versionIsReadFromReleaseFileWithoutStartingJava() throws Exception {
    Files.writeString(
        folder.resolve("release"), "JAVA_VERSION_DATE=\"2025-04-15\"\nJAVA_VERSION=\"21.0.7\"\n");
    script("java", "exit 99");

    assertThat(finish(start("status")).err()).contains("is Java 21.0.7", "25 or later");
  }

  @Test
  void laterJavaIsAccepted() throws Exception {
    installJava("26-ea");

    assertThat(finish(start("serve")).status()).isZero();
  }

  private void installJava(String version) throws IOException {
    script(
        "java",
        """
        [ "$1" != -version ] || { echo 'openjdk version "%s" 2026-04-21' >&2; exit; }
        echo "pid $$"; printf '%%s\\n' "$@"
        """
            .formatted(version));
  }

  private void maven(String first) throws IOException {
    script(
        "mvn",
        "case $* in *--version) echo 'Apache Maven 3.10.3 (4234abd)'; exit ;; esac\n"
            + first
            + "\necho Maven speaks; echo >> builds; mkdir -p server/target/lib;"
            + " touch server/target/onward-server.jar");
  }

  private void script(String name, String text) throws IOException {
    Path file = Files.writeString(folder.resolve("bin/" + name), "#!/bin/sh\n" + text + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }

  private int builds() throws IOException {
    return Files.readAllLines(checkout.resolve("builds")).size();
  }

  private static Path jar(Run run) {
    return Path.of(
        run.out().lines().filter(line -> line.endsWith(".jar")).findFirst().orElseThrow());
  }

  private Process start(String... arguments) throws IOException {
    return startProgram("./onward", arguments);
  }

  private Process startProgram(String program, String... arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(program).directory(folder.toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", folder.toString());
    builder.environment().put("JAVA_OPTS", "-Xmx64m -Dall=*");
    return builder.start();
  }

  private static Run finish(Process process) throws Exception {
    assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    return new Run(
        process.exitValue(),
        new String(process.getInputStream().readAllBytes(), UTF_8),
        new String(process.getErrorStream().readAllBytes(), UTF_8));
  }
}

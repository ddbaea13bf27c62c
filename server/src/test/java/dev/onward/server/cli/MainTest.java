package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Schema;
import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @TempDir Path folder;
  private final Cli cli = Cli.of("http://127.0.0.1:" + Programs.freePort(), "token");

  @Test
  void everyCommandHasHelpCompletionAndAPlaceInTheManual() throws IOException {
    List<String> commands =
        Pattern.compile("(?m)^  ([a-z]+) ")
            .matcher(cli.run().ok())
            .results()
            .map(found -> found.group(1))
            .toList();
    String completion = cli.run("completion").ok();
    String manual = Files.readString(Path.of("../docs/cli.md"));

    assertThat(commands).contains("serve", "parked", "demo");
    for (String command : commands) {
      assertThat(cli.run(command, "--help").ok()).contains("onward " + command);
      assertThat(completion).contains("_picocli_onward_" + command);
      assertThat(manual).contains("onward " + command);
    }
  }

  @Test
  void eachFlagOfServeNamesItsVariable() {
    String help = cli.run("serve", "--help").ok();
    assertThat(Pattern.compile("--([a-z-]+)=").matcher(help).results())
        .hasSizeGreaterThan(10)
        .allMatch(flag ->
            help.contains(
                "[ONWARD_" + flag.group(1).replace('-', '_').toUpperCase(Locale.ROOT) + "]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stauts | try status
          parked | subcommand
          pause | SUBSCRIPTION
          serve postgresql://me:hunter2@db/shop | ://***@db
          status | cannot reach http://127.0.0.1:
          status --url localhost:7470 | http or https URL
          status --url http://me:hunter2@127.0.0.1 | no password
          replay a --since 5 | add a unit
          publish a..b x | single dots
          publish a caf\uFFFD | UTF-8 locale
          publish a --file no/such | cannot read no/such: no such file
          backup no/such/file | cannot write no/such/file
          backup pom.xml | exists
          schema --from-version 99 | is 99
          schema --db jdbc:oracle:thin:me/hunter2@127.0.0.1:1521/shop | SQLite and PostgreSQL
          schema --db jdbc:oracle:thin:me/hunter2@127.0.0.1 | scheme "jdbc:oracle"
          schema --db jdbc:mariadb://127.0.0.1/a?password=hunter2 | SQLite and PostgreSQL
          schema --db me:hunter2@tcp(127.0.0.1)/shop | SQLite and PostgreSQL
          status --url http://onward_api:99999 | http or https URL
          """)
  void aMistakeIsOneClearLine(String command, String expected) {
    assertThat(cli.run(command.split(" ", -1)).failure())
        .contains(expected)
        .doesNotContain("hunter2");
  }

  @Test
  void publishDoesNotWaitSilentlyAtATerminal() {
    assertThat(cli.atTerminal(0).run("publish", "a").failure()).contains("nothing to publish");
  }

  @Test
  void theSchemaIsThatOfTheStoreThatIsNamed() {
    assertThat(cli.run("schema").ok()).isEqualToIgnoringWhitespace(Schema.POSTGRESQL.ddl());
    assertThat(cli.run("schema", "sqlite").ok())
        .isEqualToIgnoringWhitespace(Schema.SQLITE.ddl())
        .isEqualTo(cli.with("ONWARD_DB", "a.db").run("schema").ok());
  }

  @Test
  void aConfigurationIsCheckedWithItsVariablesAndItsSecretsAreNotShown() throws IOException {
    String yaml =
        """
        subscriptions:
          billing:
            topics: [order.*]
            target: {type: http, url: "http://127.0.0.1:9000/", headers: {X-Key: "${KEY}"}}
        """;
    String file = Files.writeString(folder.resolve("onward.yaml"), yaml).toString();

    assertThat(cli.run("config", "check", file).failure()).contains("KEY");
    assertThat(cli.with("KEY", "hunter2").run("config", "check", file, "--json").ok())
        .contains("billing")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({"100, 100", "512KiB, 524288", "8 mb, 8388608", "64M, 67108864"})
  void sizesTakeUnits(String text, int bytes) {
    assertThat(Values.size("--max-body", text)).isEqualTo(bytes);
  }

  @Test
  void readsSecretVariablesFromFiles() throws IOException {
    String token = Files.writeString(folder.resolve("token"), "\uFEFFsecret\r\n").toString();
    String db = Files.writeString(folder.resolve("db"), "shop.db\n").toString();
    String empty = Files.writeString(folder.resolve("empty"), "\n").toString();
    Cli unset = cli.with("ONWARD_TOKEN", "").with("ONWARD_DATA", folder.toString());

    assertThat(unset.with("ONWARD_TOKEN_FILE", token).run("token").ok()).isEqualTo("secret\n");
    assertThat(unset.with("ONWARD_DB_FILE", db).run("schema").ok())
        .isEqualTo(cli.run("schema", "sqlite").ok());
    assertThat(cli.with("ONWARD_TOKEN_FILE", token).run("token").failure())
        .contains("ONWARD_TOKEN and ONWARD_TOKEN_FILE");
    assertThat(unset.with("ONWARD_DB_FILE", empty).run("schema").failure())
        .contains("ONWARD_DB_FILE", "empty");
    assertThat(unset.with("ONWARD_DB_FILE", db + ".missing").run("schema").failure())
        .contains("ONWARD_DB_FILE", "no such file");
  }

  @Test
  void namesAnInvisibleCharacterThatBreaksALineOfJson() {
    assertThat(cli.pipe("{\"id\":\u00A07}", "publish", "a").failure())
        .contains("line 1", "U+00A0 (no-break space)");
    assertThat(cli.pipe("{\u201Ctopic\u201D: 1}", "publish").failure()).contains("U+201C");
  }
}

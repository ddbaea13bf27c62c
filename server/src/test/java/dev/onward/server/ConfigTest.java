package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Subscription;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ConfigTest {
  private static final String CLEAN =
      """
      subscriptions:
        billing:
          topics: [order.*]
          filter: {zip: 01234, version: 1.10, country: no}
          target:
            type: http
            url: http://127.0.0.1:9000/hook
            secrets: [${SECRET}]
            headers: {Authorization: "Bearer ${KEY}"} # ${UNSET} in a comment
          concurrency: ${WORKERS:-8}
          ttl: null
      """;
  private static final Map<String, String> VARIABLES =
      Map.of("SECRET", "whsec_c2VjcmV0", "KEY", "a\", b: {$1} #c");

  @TempDir Path folder;

  private Config load(byte[] bytes) throws IOException {
    return Config.load(Files.write(folder.resolve("onward.yaml"), bytes), VARIABLES);
  }

  private Subscription first(String text) throws IOException {
    return load(text.getBytes(UTF_8)).subscriptions().get(0);
  }

  @Test
  void valuesKeepTheirSpellingAndVariablesCannotChangeTheStructure() throws IOException {
    Subscription billing = first(CLEAN);
    assertThat(billing.filter())
        .isEqualTo(
            Map.of("zip", List.of("01234"), "version", List.of("1.10"), "country", List.of("no")));
    assertThat(billing.target().settings().at("/headers/Authorization").asString())
        .isEqualTo("Bearer a\", b: {$1} #c");
    assertThat(billing.target().settings().at("/secrets/0").asString()).isEqualTo("whsec_c2VjcmV0");
    assertThat(billing.concurrency()).isEqualTo(8);
    assertThat(first(CLEAN.replace("${KEY}", "$${KEY}")).toJson().toString())
        .contains("Bearer ${KEY}");
  }

  @Test
  void aFileAsWindowsSavesItGivesTheSameResult() throws IOException {
    String windows = "\uFEFF" + CLEAN.replace("\n", "\r\n");
    for (byte[] bytes :
        List.of(windows.getBytes(UTF_8), windows.getBytes(StandardCharsets.UTF_16LE))) {
      assertThat(load(bytes).subscriptions().get(0).toJson()).isEqualTo(first(CLEAN).toJson());
    }
  }

  @Test
  void jsonIndentedWithTabsIsRead() throws IOException {
    String json =
        "{\n\t'subscriptions': {\n\t\t'a':\t{'topics': ['a\\/b'], 'target': {'type': 'pull'}}\n\t}\n}\n";
    assertThat(load(Http.bytes(json)).subscriptions().get(0).topics()).containsExactly("a/b");
  }

  @Test
  void anchorsShareSettings() throws IOException {
    Subscription merged =
        first(
            "x-base: &base {target: {type: pull}, concurrency: 2}\nsubscriptions:\n  a: {concurrency: 3, <<: *base, topics: a}\n");
    assertThat(merged.isPull()).isTrue();
    assertThat(merged.concurrency()).isEqualTo(3);
  }

  @Test
  void aFileOfCommentsIsEmpty() throws IOException {
    assertThat(load("# nothing yet\n".getBytes(UTF_8))).isEqualTo(Config.EMPTY);
  }

  @Test
  void aMistakeIsOneLineThatNamesItsPlaceAndNoSecret() {
    Map.of(
            CLEAN.replace("${KEY}", "${MISSING}"),
            "line 9: the variable MISSING is not set",
            CLEAN.replace("ttl: null", "ttl: ${SECRET}"),
            "ttl is \"${SECRET}\"",
            CLEAN.replace("ttl: null", "topics: [a]"),
            "line 11: \"topics\" is given twice",
            CLEAN.replace("ttl: null", "ttl: \"whsec_c2VjcmV0"),
            "line 12",
            CLEAN.replace("url:", "uri:"),
            "subscription \"billing\": unknown field \"target.uri\"",
            CLEAN.replace("type: http", "type: htp"),
            "target.type",
            CLEAN.replace("subscriptions", "subscription"),
            "unknown field",
            CLEAN + "---\n" + CLEAN,
            "several documents",
            "a: &a [*a]",
            "aliases",
            "[".repeat(100_000),
            "nested")
        .forEach((text, expected) ->
            assertThatThrownBy(() -> first(text))
                .isInstanceOf(InvalidException.class)
                .hasMessageContainingAll("onward.yaml", expected)
                .hasMessageNotContainingAny("\n", "c2VjcmV0"));
  }

  @Test
  void trimsTrailingNewlinesOfVariablesAndTheirFiles() throws IOException {
    Path file = Files.writeString(folder.resolve("onward.yaml"), CLEAN);
    String keyFile = Files.writeString(folder.resolve("key"), "from file\r\n").toString();
    Map<String, String> expectedByVariable = Map.of("KEY", keyFile, "KEY_FILE", "from file");

    expectedByVariable.forEach((variable, expected) -> {
      Map<String, String> variables =
          Map.of("SECRET", "whsec_c2VjcmV0\n", variable, keyFile + "\n");
      JsonNode settings =
          Config.load(file, variables).subscriptions().getFirst().target().settings();
      assertThat(settings.at("/headers/Authorization").asString()).isEqualTo("Bearer " + expected);
      assertThat(settings.at("/secrets/0").asString()).isEqualTo("whsec_c2VjcmV0");
    });
  }

  static Stream<Arguments> lookalikeCharacters() {
    return Stream.of(
        Arguments.of("type: http", "type:\u00A0http", "line 6, column 12: U+00A0 (no-break space)"),
        Arguments.of("target:", "target:\u00A0", "line 5, column 12: U+00A0"),
        Arguments.of("ttl: null", "ttl: \u202F5s", "line 11, column 10: U+202F"),
        Arguments.of("  billing:", "\u00A0\u00A0billing:", "line 2, column 1: U+00A0"),
        Arguments.of("  billing:", "  bil\u200Bling:", "line 2, column 6: U+200B"),
        Arguments.of("[order.*]", "[order.*\uFEFF]", "line 3, column 21: U+FEFF"),
        Arguments.of("[order.*]", "[\u201Corder.placed\u201D]", "line 3, column 14: U+201C"),
        Arguments.of("[order.*]", "[a\uFF0Cb]", "line 3, column 15: U+FF0C"),
        Arguments.of(" [order.*]", "\n      \u2013 order.*", "line 4, column 7: U+2013"),
        Arguments.of("ttl: null", "ttl\uFF1A 5s", "line 11, column 8: U+FF1A"),
        Arguments.of("country: no", "country: no\u3000", "line 4, column 52: U+3000"));
  }

  @ParameterizedTest
  @MethodSource("lookalikeCharacters")
  void reportsLookalikeCharacterWithItsPosition(String ascii, String lookalike, String expected) {
    assertThatThrownBy(() -> first(CLEAN.replace(ascii, lookalike)))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'\u00A0no\u200B'",
        "l\u2019eau",
        "\u5C71\u7530\u3000\u592A\u90CE",
        "\u0645\u06CC\u200C\u0631\u0648\u0645",
        "1\u20135"
      })
  void keepsNonAsciiTextInValuesAndComments(String value) throws IOException {
    String yaml = "# a\u00A0: \u201Cb\u201D\n" + CLEAN.replace("country: no", "country: " + value);
    assertThat(first(yaml).filter().get("country")).containsExactly(value.replace("'", ""));
  }
}

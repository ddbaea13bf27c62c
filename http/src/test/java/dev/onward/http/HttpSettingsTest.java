package dev.onward.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Settings are checked, stored and masked without a connection. */
class HttpSettingsTest {
  private static final String FULL =
      """
      {'url': 'https://a.test/x', 'headers': {'X-Key': 'hidden1'}, 'proxy': 'http://u:hidden2@p.test:3128',
       'oauth2': {'tokenUrl': 'https://id.test/t', 'clientId': 'c', 'clientSecret': 'hidden3'}}\
      """;

  @AutoClose final Senders senders = new Senders();
  final HttpTargetType type = senders.type;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {} | target.url is missing
          {'url': 'a.test/hidden'} | target.url is not a URL
          {'url': 'ftp://u:hidden@a.test'} | target.url is not a URL
          {'url': 'http://straße.test/hidden'} | xn-- form
          {'url': 'http://a.test:70000'} | port 70000
          {'url': 'http://a.test/hidden b'} | percent-encode
          {'url': 'http://a.test', 'secret': 'x'} | unknown field "target.secret"
          {'url': 'http://a.test', 'secrets': ['whsec_hidden!']} | Base64
          {'url': 'http://a.test', 'secrets': ['********']} | not stored
          {'url': 'http://a.test', 'format': 'xml'} | raw or cloudevents
          {'url': 'http://a.test', 'headers': 'hidden'} | target.headers must be an object
          {'url': 'http://a.test', 'headers': {'A': 'hidden\\nB: 1'}} | one line
          {'url': 'http://a.test', 'headers': {'A B': '1'}} | not a header
          {'url': 'http://a.test', 'headers': {'A': '1', 'a': '2'}} | twice
          {'url': 'http://a.test', 'headers': {'Content-Length': '1'}} | set by Onward
          {'url': 'http://a.test', 'headers': {'A': '********'}} | none is stored
          {'url': 'http://u:hidden@a.test', 'headers': {'authorization': 'x'}} | keep one
          {'url': 'http://a.test', 'oauth2': {'tokenUrl': 'http://b.test'}} | target.oauth2.clientId is missing
          {'url': 'http://a.test', 'proxy': 'p.test:3128'} | target.proxy is not a URL
          {'url': 'https://a.test', 'tls': {'ca': 'ca.pem'}} | no file name
          {'url': 'https://a.test', 'tls': {'key': 'hidden'}} | target.tls.cert is missing
          """)
  void aBadSettingIsNamedWithoutItsSecret(String settings, String error) {
    assertThatThrownBy(() -> type.prepare(json(settings), null))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining(error)
        .hasMessageNotContaining("hidden");
  }

  @Test
  void urlsAreTakenAsPeopleWriteThem() {
    Url url = Url.http("url", " HTTP://My_Service:8080?q=é#top\n");
    assertThat(url.authority() + url.requestTarget()).isEqualTo("my_service:8080/?q=%C3%A9");
    assertThat(Url.http("url", "https://[::1]").hostName()).isEqualTo("::1");
  }

  @Test
  void maskedSettingsShowNoSecretAndCanBePutBack() {
    for (String settings :
        List.of(FULL, "{'url': 'http://u:hidden@a.test'}", "{'url': 'http://hidden@a.test'}")) {
      ObjectNode first = type.prepare(json(settings), null);
      ObjectNode rotated = json(settings).put("secrets", HttpTarget.newSecret());
      ObjectNode stored = type.prepare(rotated, first);
      ObjectNode masked = type.mask(stored);

      assertThat(masked.toString()).doesNotContain("hidden", "whsec_").contains("replacedSecrets");
      assertThat(type.prepare(masked, stored)).isEqualTo(stored);
    }
  }

  @Test
  void omittedSecretsAreKeptUnlessTheHostChanges() {
    ObjectNode stored = type.prepare(json("{'url': 'http://a.test/x'}"), null);
    String secret = stored.path("secrets").path(0).asString();

    assertThat(SigningSecrets.key(secret)).hasSize(32);
    assertThat(signing(type.prepare(json("{'url': 'https://A.test:8443/y'}"), stored)))
        .containsExactly(secret);
    assertThat(signing(type.prepare(json("{'url': 'http://b.test/x'}"), stored)))
        .hasSize(1)
        .doesNotContain(secret);
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.test,https://b.test",
    "https://a.test,http://a.test",
    "id.test,other.test",
    "p.test,q.test"
  })
  void aMaskedCredentialNeverFollowsToAnotherHost(String from, String to) {
    ObjectNode stored = type.prepare(json(FULL), null);
    ObjectNode moved = json(type.mask(stored).toString().replace(from, to));
    assertThatThrownBy(() -> type.prepare(moved, stored))
        .hasMessageContaining("give its value again");
  }

  @Test
  void aMaskNamesItsSecretWhereverItStandsInTheList() {
    ObjectNode stored =
        type.prepare(
            json("{'url': 'http://a.test', 'secrets': ['whsec_AAAA', 'whsec_BBBB']}"), null);
    ObjectNode given = type.mask(stored).put("secretGrace", "0s");
    given.withArrayProperty("secrets").remove(0);
    given.withArrayProperty("secrets").add("whsec_CCCC");

    assertThat(signing(type.prepare(given, stored))).containsExactly("whsec_BBBB", "whsec_CCCC");
  }

  @Test
  void aReplacedSecretIsForgottenAfterADayHoweverOftenItIsSaved() {
    ObjectNode given = json("{'url': 'http://a.test', 'secrets': ['whsec_BBBB']}");
    ObjectNode stored =
        type.prepare(given, type.prepare(given.deepCopy().put("secrets", "whsec_AAAA"), null));

    senders.advance(Duration.ofHours(23));
    stored = type.prepare(given, stored);
    assertThat(signing(stored)).containsExactly("whsec_BBBB", "whsec_AAAA");
    senders.advance(Duration.ofHours(1));
    assertThat(signing(type.prepare(given, stored))).containsExactly("whsec_BBBB");
  }

  @Test
  void anEmbeddedEngineNeedsAnAddressForCallbacks() {
    try (HttpTargetType embedded = new HttpTargetType()) {
      ObjectNode settings = HttpTarget.to("http://a.test").deferOn202().build().settings();
      assertThatThrownBy(() -> embedded.prepare(settings, null))
          .hasMessageContaining("target.publicUrl");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.test/x?token=hidden&v=2,https://a.test/x?token=********&v=********",
    "https://a.test?hidden,https://a.test?********",
    "https://a.test/x?aGlkZGVu==&&k=1&k=2,https://a.test/x?********&&k=********&k=********",
    "HTTPS://A.test/x?k=hidden#hidden,https://a.test/x?k=********",
    "https://hidden:@a.test/x,https://********:@a.test/x",
    "https://hidden:x@a.test/x,https://********:********@a.test/x",
    "https://A.test/x,https://A.test/x"
  })
  void urlIsMaskedAndRestored(String url, String expectedMask) {
    ObjectNode stored = type.prepare(HttpTarget.to(url).build().settings(), null);
    ObjectNode masked = type.mask(stored);

    assertThat(masked.path("url").asString()).isEqualTo(expectedMask);
    assertThat(type.prepare(masked, stored)).isEqualTo(stored);
  }

  @Test
  void fragmentIsNotShown() {
    ObjectNode stored = type.prepare(json("{'url': 'https://a.test/x#hidden'}"), null);
    assertThat(type.mask(stored).path("url").asString()).isEqualTo("https://a.test/x");
  }

  @ParameterizedTest
  @CsvSource({"http://a.test:80,a.test", "https://a.test:80,a.test:80", "http://a.test:/x,a.test"})
  void hostHeaderOmitsDefaultPort(String url, String expectedHeader) {
    assertThat(Url.http("url", url).getHostHeader()).isEqualTo(expectedHeader);
  }

  @Test
  void tokenAndProxyUrlsAreMaskedAndRestored() {
    String settings = FULL.replace("/t'", "/t?k=hidden'").replace("3128", "3128?k=hidden");
    ObjectNode stored = type.prepare(json(settings), null);
    ObjectNode masked = type.mask(stored);

    assertThat(masked.toString()).doesNotContain("hidden");
    assertThat(type.prepare(masked, stored)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.test/y?b=********&c=new&a=********,https://a.test/y?b=3&c=new&a=1",
    "https://a.test/x?a=new&a=********,https://a.test/x?a=new&a=2",
    "https://u:********@a.test/x,https://u:p@a.test/x",
    "https://********:new@a.test/x,https://u:new@a.test/x"
  })
  void editedUrlRestoresItsMaskedParts(String given, String expectedUrl) {
    ObjectNode stored = type.prepare(json("{'url': 'https://u:p@a.test/x?a=1&a=2&b=3'}"), null);
    assertThat(type.prepare(json("{}").put("url", given), stored).path("url").asString())
        .isEqualTo(expectedUrl);
  }

  @ParameterizedTest
  @CsvSource({
    "https://b.test/x?a=********,give its value again",
    "http://a.test/x?a=********,give its value again",
    "https://a.test/x?b=********,none is stored",
    "https://********@a.test/x,none is stored"
  })
  void maskedUrlPartThatCannotBeRestoredIsRefused(String given, String expectedError) {
    ObjectNode stored = type.prepare(json("{'url': 'https://a.test/x?a=1'}"), null);
    assertThatThrownBy(() -> type.prepare(json("{}").put("url", given), stored))
        .isInstanceOf(InvalidException.class)
        .hasMessageContainingAll("target.url", expectedError);
  }

  private static Set<String> signing(ObjectNode stored) {
    return HttpSettings.read(stored).secrets().validUntil().keySet();
  }

  private static ObjectNode json(String text) {
    return (ObjectNode) JsonMapper.shared().readTree(text.replace('\'', '"'));
  }
}

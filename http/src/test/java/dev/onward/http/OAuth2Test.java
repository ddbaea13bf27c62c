package dev.onward.http;

import static dev.onward.http.Senders.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.TargetType.Sender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OAuth2Test {
  @AutoClose final Receiver provider = new Receiver();
  @AutoClose final Receiver receiver = new Receiver();
  @AutoClose final Senders senders = new Senders();
  final HttpTarget target =
      HttpTarget.to(receiver.url("/hook"))
          .oauth2(provider.url("/token"), "my app", "s:ecret", "read", "write");

  @BeforeEach
  void issueNumberedTokens() {
    provider.onRequest(seen ->
        seen.answer(
            200,
            "{\"access_token\": \"token-" + provider.all.size() + "\", \"expires_in\": \"600\"}"));
  }

  @Test
  void attemptsShareOneTokenUntilItIsAboutToExpire() throws Exception {
    Sender sender = senders.open(target);
    List<CompletableFuture<Outcome>> attempts = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      attempts.add(Senders.start(sender, Message.to("a")));
    }
    attempts.forEach(CompletableFuture::join);
    assertThat(tokensSeen()).hasSize(10).containsOnly("Bearer token-1");

    senders.advance(Duration.ofSeconds(550));
    send(sender);
    assertThat(tokensSeen()).endsWith("Bearer token-2");

    Receiver.Seen grant = provider.next();
    assertThat(grant.text()).isEqualTo("grant_type=client_credentials&scope=read+write");
    assertThat(Base64.getDecoder().decode(grant.header("Authorization").substring(6)))
        .asString(UTF_8)
        .isEqualTo("my+app:s%3Aecret");
  }

  @Test
  void credentialsCanGoInTheBody() throws Exception {
    send(senders.open(target.oauth2CredentialsInBody().oauth2Audience("api")));
    Receiver.Seen grant = provider.next();
    assertThat(grant.text()).endsWith("&audience=api&client_id=my+app&client_secret=s%3Aecret");
    assertThat(grant.header("Authorization")).isNull();
  }

  @Test
  void a401RenewsTheTokenWithinTheAttemptButOnlyOnce() throws Exception {
    Sender sender = senders.open(target);
    send(sender);
    receiver.onRequest(
        seen -> seen.answer(seen.header("Authorization").endsWith("1") ? 401 : 200, ""));
    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DONE);

    receiver.answer(401, "");
    assertThat(send(sender).status()).hasValue(401);
    assertThat(tokensSeen())
        .map(token -> token.substring(13))
        .containsExactly("1", "1", "2", "2", "3");
  }

  @Test
  void aProviderThatRefusesParksNothingAndIsAskedAgain() throws Exception {
    Sender sender = senders.open(target);
    provider.answer(400, "{\"error\": \"invalid_client\", \"error_description\": \"s:ecret\"}");

    Outcome outcome = send(sender);
    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
    assertThat(outcome.status()).isEmpty();
    assertThat(outcome.detail().orElseThrow())
        .contains("400", "invalid_client")
        .doesNotContain("ecret");
    assertThat(receiver.all).isEmpty();

    issueNumberedTokens();
    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DONE);
  }

  @Test
  void credentialsAreTrimmed() throws Exception {
    target.oauth2(provider.url("/token"), "id\n", "secret\r\n", "read\n");
    send(senders.open(target.oauth2Audience("api\n").oauth2CredentialsInBody()));
    assertThat(provider.next().text())
        .endsWith("&scope=read&audience=api&client_id=id&client_secret=secret");
  }

  @Test
  void retryAfterOfTokenEndpointDelaysNextAttempt() throws Exception {
    provider.answer(429, "", "Retry-After", "30.0");
    assertThat(send(senders.open(target)).after()).contains(Duration.ofSeconds(30));
  }

  @Test
  void tokenErrorOmitsEchoedUrlAndSecret() throws Exception {
    provider.answer(404, "{\"error\": \"no /token for client-secret-1\"}");
    target.oauth2(provider.url("/token"), "id", "client-secret-1");
    assertThat(send(senders.open(target)).detail().orElseThrow())
        .contains("no ******** for ********");
  }

  private List<String> tokensSeen() {
    return receiver.all.stream().map(seen -> seen.header("Authorization")).toList();
  }
}

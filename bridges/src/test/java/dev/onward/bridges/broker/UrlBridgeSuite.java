package dev.onward.bridges.broker;

import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.fixtures.brokers.BrokerServer;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the bridges do that make their own connections, from a URL. */
abstract class UrlBridgeSuite<B extends BrokerServer> extends BridgeSuite<B> {
  UrlBridgeSuite(B broker) {
    super(broker);
  }

  @Test
  void aMessageOverTheBrokersLimitIsParkedAndItsNeighboursArrive() {
    node.close();
    node = start(builder().maxBody(2 * BrokerServer.LARGEST));
    node.sendTo(broker.type(), broker.target(channel));
    read();
    List<Message> messages = new ArrayList<>(numbered(0, 20));
    messages.add(10, Message.to("out.a").bytes(new byte[BrokerServer.LARGEST + 1_000]));

    node.onward.publish(messages);

    assertInKeyOrder(node.awaitArrivals(20), 20);
    assertThat(node.awaitParked(1))
        .singleElement()
        .matches(parked -> parked.reason() == Parked.Reason.REJECTED)
        .matches(parked -> parked.message().size() > BrokerServer.LARGEST);
  }

  @Test
  void signsInOverTlsWithAPasswordAndACertificate() {
    node.sendTo(broker.type(), secure(broker.target(channel)));
    node.sources.put("from", secure(definition()));

    node.onward.publish(Message.to("out.a").text("private"));

    assertThat(node.awaitTexts(1)).containsExactly("private");
    assertThat(node.sources.get("from").orElseThrow().toJson().toString())
        .doesNotContain(BrokerServer.PASSWORD);
    assertThat(
            node.onward
                .subscriptions()
                .get("send")
                .orElseThrow()
                .subscription()
                .toJson()
                .toString())
        .doesNotContain(BrokerServer.PASSWORD);
  }

  @Test
  void trailingLineBreaksAreRemovedFromCredentials() {
    Map<String, Object> target = secure(broker.target(channel));
    Map<String, Object> source =
        with(secure(definition()), "password", BrokerServer.PASSWORD + "\r\n");
    source.put("username", BrokerServer.USER + "\n");
    target.keySet().removeAll(List.of("username", "password"));
    String userInfo = BrokerServer.USER + ":" + URLEncoder.encode(BrokerServer.PASSWORD, UTF_8);
    target.put("url", broker.secureUrl().replace("://", "://" + userInfo + "\n@"));
    node.sendTo(broker.type(), target);
    node.sources.put("from", source);

    node.onward.publish(Message.to("out.a").text("private"));

    assertThat(node.awaitTexts(1)).containsExactly("private");
  }

  @Test
  void aWrongPasswordAnUnknownAuthorityAndAWrongHostNameAreEachReported() {
    Map<String, Object> secure = secure(definition());
    node.sources.put("password", with(secure, "password", "not-the-one"));
    node.sources.put("authority", with(secure, "tls", true));
    node.sources.put(
        "host", with(secure, "url", broker.secureUrl().replace("127.0.0.1", "localhost")));

    assertThat(node.awaitSource("password", State.FAILING).error())
        .containsPattern("(?i)authori[sz]|authenticat")
        .doesNotContain("not-the-one");
    assertThat(node.awaitSource("authority", State.FAILING).error()).contains("certification path");
    assertThat(node.awaitSource("host", State.FAILING).error())
        .containsPattern("matching localhost");
  }

  Map<String, Object> secure(Map<String, Object> plain) {
    Map<String, Object> settings = with(plain, "url", broker.secureUrl());
    settings.put("username", BrokerServer.USER);
    settings.put("password", BrokerServer.PASSWORD);
    settings.put("tls", broker.certificates().settings());
    return settings;
  }
}

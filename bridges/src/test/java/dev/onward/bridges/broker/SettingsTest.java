package dev.onward.bridges.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.TargetType;
import dev.onward.bridges.SourceType;
import dev.onward.bridges.Sources;
import dev.onward.bridges.mqtt.MqttTargetType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class SettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'url':'nats://h'}                                             | type is missing
          {'type':'sqs'}                                                 | type is "sqs"; use amqp or kafka
          {'type':'nats','url':'nats://h'}                               | stream and subject are missing
          {'type':'nats','url':'nats://h','stream':'a.b'}                | stream is "a.b"
          {'type':'nats','url':'nats://h','subjet':'a'}                  | unknown field "subjet"
          {'type':'nats','url':'amqp://u:s3cret@h','stream':'a'}         | url is malformed; write it as nats://
          {'type':'nats','url':'nats://h:99999','stream':'a'}            | url is malformed
          {'type':'nats','url':'nats://h','subject':'a.x{key}'}          | use {key} once, as a whole word
          {'type':'amqp','url':'amqp://h','exchange':'e','routingKey':'a.#.{key}'} | put {key} before #
          {'type':'nats','url':'nats://h','subject':'a','topic':'a b'}   | topic is "a b"
          {'type':'nats','url':'nats://h','subject':'a','topic':'onward.x'} | only Onward's own
          {'type':'nats','url':'nats://h','stream':'a','credentialsFile':'-----BEGIN USER NKEY SEED----- s3cret'} | credentialsFile holds a key
          {'type':'nats','url':'nats://h','stream':'a','credentialsFile':'SUAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA'} | credentialsFile holds a key
          {'type':'amqp','url':'amqp://h','queue':'q','tls':{'certFile':'c','keyFile':'-----BEGIN PRIVATE KEY----- s3cret'}} | tls.keyFile holds a key
          {'type':'amqp','url':'amqp://h'}                               | give queue, or exchange with routingKey
          {'type':'amqp','url':'amqp://h','exchange':'e'}                | routingKey is missing
          {'type':'amqp','url':'amqps://h','queue':'q','tls':false}      | the url asks for TLS
          {'type':'amqp','url':'amqp://h','queue':'q','tls':{'certFile':'c'}} | certFile and keyFile together
          {'type':'amqp','url':'amqp://u:s3cret@h','queue':'q','password':'p'} | password is also in the url
          {'type':'kafka','url':'kafka://h','remoteTopic':'a b'}         | remoteTopic is "a b"
          {'type':'kafka','url':'kafka://u@h','remoteTopic':'a'}         | give both username and password
          {'type':'kafka','url':'kafka://h','remoteTopic':'a','partitions':[-1]} | partitions must list numbers
          {'type':'mqtt','url':'mqtt://h','remoteTopic':'a/#/b'}         | a last # for the rest
          {'type':'mqtt','url':'mqtt://a,b','remoteTopic':'a'}           | several hosts
          """)
  void aBadSourceIsRefusedWithItsFieldAndRemedy(String definition, String error) {
    assertThatThrownBy(() -> Sources.check("orders", json(definition)))
        .isInstanceOf(InvalidException.class)
        .hasMessageStartingWith("source \"orders\": ")
        .hasMessageContaining(error)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aTargetsNameTakesNoWildcardOrUnknownPlaceholder() {
    TargetType type = new MqttTargetType();

    assertThatThrownBy(() -> type.prepare(json("{'url':'mqtt://h','remoteTopic':'a/+'}"), null))
        .hasMessageContaining("target.remoteTopic is \"a/+\"; a target's name holds no wildcard");
    assertThatThrownBy(() -> type.prepare(json("{'url':'mqtt://h','remoteTopic':'{id}'}"), null))
        .hasMessageContaining("use {key} or {topic}");
  }

  @Test
  void aUrlGivesHostsCredentialsAndVirtualHost() {
    Fields fields = Fields.of("", json("{'url':' AMQPS://a%40b:p+%2F@one,[::1]:7/%2F '}"), "url");

    Endpoint endpoint =
        Endpoint.read(fields, new Endpoint.Scheme("amqp", 5672, "amqps", 5671, true));

    assertThat(endpoint).hasToString("one:5671,[::1]:7");
    assertThat(List.of(endpoint.username(), endpoint.password(), endpoint.path()))
        .containsExactly("a@b", "p+/", "/");
    assertThat(endpoint.tls()).isNotNull();
  }

  @Test
  void anyBytesMakeAValidKeyAndDifferentBytesAnother() {
    Random random = new Random(7);
    Map<String, ByteBuffer> keys = new HashMap<>();
    for (int i = 0; i < 2_000; i++) {
      byte[] bytes = new byte[1 + random.nextInt(i % 2 == 0 ? 4 : 400)];
      random.nextBytes(bytes);
      String key = Limits.name("key", Received.keyOf(bytes));
      assertThat(keys.computeIfAbsent(key, same -> ByteBuffer.wrap(bytes)).array())
          .isEqualTo(bytes);
    }
    assertThat(Received.keyOf("order-7".getBytes(UTF_8))).isEqualTo("order-7");
  }

  @Test
  void typesLoadWithoutTheirClientsAndNameThemWhenUsed() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry :
        System.getProperty("java.class.path").split(java.io.File.pathSeparator, -1)) {
      if (entry.matches(".*(classes|onward-[^/]*|(jackson|slf4j)-[^/]*\\.jar)")) {
        classPath.add(Path.of(entry).toUri().toURL());
      }
    }
    try (URLClassLoader bare =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Callable<?> use =
          (Callable<?>) bare.loadClass(UseEveryType.class.getName()).getConstructor().newInstance();

      assertThat(use.call().toString())
          .contains(
              Stream.of(
                      "io.nats:jnats",
                      "com.rabbitmq:amqp-client",
                      "org.apache.kafka:kafka-clients",
                      "com.hivemq:hivemq-mqtt-client")
                  .flatMap(name ->
                      Stream.of("add the dependency " + name + " (source)", name + " (target)"))
                  .toList());
    }
  }

  /** Gives what each type says when it is used. */
  public static final class UseEveryType implements Callable<List<String>> {
    @Override
    public List<String> call() {
      List<String> errors = new ArrayList<>();
      ClassLoader loader = getClass().getClassLoader();
      ObjectNode none = JsonNodeFactory.instance.objectNode();
      for (SourceType type : ServiceLoader.load(SourceType.class, loader)) {
        errors.add(error(() -> type.check(none)) + " (source)");
      }
      for (TargetType type : ServiceLoader.load(TargetType.class, loader)) {
        errors.add(error(() -> type.prepare(none, null)) + " (target)");
      }
      return errors;
    }

    private static String error(Runnable use) {
      try {
        use.run();
        return "none";
      } catch (InvalidException e) {
        return e.getMessage();
      }
    }
  }

  private static ObjectNode json(String text) {
    return (ObjectNode) JsonMapper.shared().readTree(text.replace('\'', '"'));
  }
}

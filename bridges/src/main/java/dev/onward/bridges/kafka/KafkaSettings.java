package dev.onward.bridges.kafka;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Tls;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** How to reach Kafka, and which topic. */
record KafkaSettings(Endpoint endpoint, String mechanism, String topic) {
  static final Broker BROKER =
      new Broker(
          "kafka",
          "org.apache.kafka:kafka-clients",
          "org.apache.kafka.clients.producer.Producer",
          Endpoint.fields("sasl", "remoteTopic"));

  static KafkaSettings read(Fields fields) {
    Endpoint endpoint =
        Endpoint.read(fields, new Endpoint.Scheme("kafka", 9092, "kafkas", 9093, false));
    Optional<String> sasl = fields.choice("sasl", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512");
    boolean signsIn = endpoint.username() != null;
    if (signsIn != (endpoint.password() != null) || (sasl.isPresent() && !signsIn)) {
      throw new InvalidException("to sign in to Kafka, give both username and password");
    }
    String topic = fields.required("remoteTopic");
    if (!topic.matches("(?!\\.{1,2}$)[\\w.-]{1,249}")) {
      throw new InvalidException(
          fields.path("remoteTopic")
              + " is "
              + Limits.quote(topic)
              + "; use up to 249 letters, digits and . _ -");
    }
    return new KafkaSettings(endpoint, sasl.orElse("PLAIN"), topic);
  }

  /** What every kind of client is configured with. */
  Map<String, Object> properties() throws IOException {
    Map<String, Object> properties = new HashMap<>();
    properties.put("bootstrap.servers", endpoint.toString());
    properties.put("enable.metrics.push", false);
    Tls tls = endpoint.tls();
    String protocol = tls == null ? "PLAINTEXT" : "SSL";
    if (tls != null && tls.caFile() != null) {
      properties.put("ssl.truststore.type", "PEM");
      properties.put("ssl.truststore.certificates", Tls.pem(tls.caFile()));
    }
    if (tls != null && tls.certFile() != null && tls.keyFile() != null) {
      properties.put("ssl.keystore.type", "PEM");
      properties.put("ssl.keystore.certificate.chain", Tls.pem(tls.certFile()));
      properties.put("ssl.keystore.key", Tls.pem(tls.keyFile()));
    }
    if (endpoint.username() != null && endpoint.password() != null) {
      protocol = "SASL_" + protocol;
      properties.put("sasl.mechanism", mechanism);
      properties.put(
          "sasl.jaas.config",
          "org.apache.kafka.common.security.%s required username=%s password=%s;"
              .formatted(
                  mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule",
                  quoted(endpoint.username()),
                  quoted(endpoint.password())));
    }
    properties.put("security.protocol", protocol);
    return properties;
  }

  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}

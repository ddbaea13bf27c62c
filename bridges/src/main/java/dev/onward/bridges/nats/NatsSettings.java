package dev.onward.bridges.nats;

import dev.onward.Fields;
import dev.onward.Topics;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Template;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How to reach NATS. */
record NatsSettings(Endpoint endpoint, @Nullable String token, @Nullable Path credentialsFile) {
  static final Broker BROKER =
      new Broker(
          "nats",
          "io.nats:jnats",
          "io.nats.client.Nats",
          Endpoint.fields("token", "credentialsFile", "subject"));
  static final Template.Syntax SUBJECTS = new Template.Syntax(".", "*", ">");

  static NatsSettings read(Fields fields) {
    fields
        .text("subject")
        .ifPresent(subject -> Topics.checkPattern(fields.path("subject"), subject));
    return new NatsSettings(
        Endpoint.read(fields, new Endpoint.Scheme("nats", 4222, "tls", 4222, false)),
        fields.text("token").orElse(null),
        Broker.file(fields, "credentialsFile").orElse(null));
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}

package dev.onward.bridges.nats;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.BrokerSourceType;
import dev.onward.bridges.broker.Template;
import io.nats.client.Connection;
import org.jspecify.annotations.Nullable;

/** Sources of type {@code nats}: a durable consumer on a JetStream stream. */
public final class NatsSourceType extends BrokerSourceType {
  /** Made by {@link java.util.ServiceLoader}. */
  public NatsSourceType() {
    super(NatsSettings.BROKER, "stream", "consumer");
  }

  @Override
  protected BrokerReader.Opener parse(Fields fields) {
    NatsSettings settings = NatsSettings.read(fields);
    String stream = name(fields, "stream");
    String consumer = name(fields, "consumer");
    Template subject =
        fields.text("subject").isPresent()
            ? Template.source(fields, "subject", NatsSettings.SUBJECTS)
            : null;
    if (stream == null && subject == null) {
      throw new InvalidException("stream and subject are missing; give one or both");
    }
    String filter = subject == null ? null : subject.filter();
    return new BrokerReader.Opener() {
      @Override
      public BrokerReader open(String defaultName, SourceState state) throws Exception {
        String name = consumer == null ? defaultName : consumer;
        var selector = new NatsConsumers.Selector(stream, filter, name, name.equals(defaultName));
        return new NatsReader(settings, selector, subject, state);
      }

      @Override
      public void unsubscribe(RemoteSubscription subscription) throws Exception {
        try (Connection connection = NatsConnections.open(settings, _ -> {})) {
          NatsConsumers.deleteIfCollecting(connection.jetStreamManagement(), subscription);
        }
      }
    };
  }

  private static @Nullable String name(Fields fields, String field) {
    String name = Broker.name(fields, field).orElse(null);
    if (name != null && !name.matches("[!-~&&[^.*>/\\\\]]+")) {
      throw new InvalidException(
          field + " is " + Limits.quote(name) + "; use letters, digits, - and _");
    }
    return name;
  }
}

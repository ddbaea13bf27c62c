package dev.onward.bridges.broker;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Topics;
import dev.onward.bridges.Incoming;
import dev.onward.bridges.Intake;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.Source;
import dev.onward.bridges.SourceType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A type of source that reads a broker: it stores each batch, and only then acknowledges it. */
public abstract class BrokerSourceType implements SourceType {
  /** As a source's {@code topic}: the topic that the message had in the Onward that sent it. */
  private static final String ORIGINAL_TOPIC = "{topic}";

  private final Broker broker;
  private final List<String> fields;

  /** A type for this broker, whose sources take these fields as well. */
  protected BrokerSourceType(Broker broker, String... fields) {
    this.broker = broker;
    this.fields = Stream.concat(Stream.of("type", "topic"), Stream.of(fields)).toList();
  }

  /** Checks the fields. Connects to nothing. */
  protected abstract BrokerReader.Opener parse(Fields fields);

  @Override
  public final String name() {
    return broker.type();
  }

  @Override
  public final boolean oneNodeAtATime() {
    return true;
  }

  @Override
  public final void check(ObjectNode definition) {
    Fields given = broker.read("", definition, fields);
    if (given.text("topic").filter(it -> Topics.isSystem(Topics.check("topic", it))).isPresent()) {
      throw new InvalidException("topic starts with onward., as only Onward's own do; change it");
    }
    parse(given);
  }

  @Override
  public final Source open(ObjectNode definition, Intake intake) throws Exception {
    Fields given = broker.read("", definition, fields);
    String topic = given.text("topic").orElse(null);
    BrokerReader.Opener opener = parse(given);
    BrokerReader reader = opener.open(Broker.nameFor(intake.name()), intake.getState());
    SubscriptionReconciler reconciler =
        new SubscriptionReconciler(intake, definition, opener, reader);
    try {
      reconciler.start();
    } catch (RuntimeException e) {
      reader.close();
      throw e;
    }
    return new BrokerSource(reader, intake, received -> incoming(received, topic), reconciler);
  }

  @Override
  public final void unsubscribe(ObjectNode definition, RemoteSubscription subscription)
      throws Exception {
    parse(broker.read("", definition, fields)).unsubscribe(subscription);
  }

  private static Incoming incoming(Received received, @Nullable String topic) {
    return ORIGINAL_TOPIC.equals(topic)
        ? received.incoming(null, true)
        : received.incoming(topic, false);
  }
}

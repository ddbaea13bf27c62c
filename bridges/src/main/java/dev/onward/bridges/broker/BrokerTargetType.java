package dev.onward.bridges.broker;

import dev.onward.Fields;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.bridges.Secrets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A type of target that publishes to a broker. A delivery is done once the broker confirms it. */
public abstract class BrokerTargetType implements TargetType {
  private final Broker broker;
  private final List<String> fields;

  /** A type for this broker, whose targets take these fields as well. */
  protected BrokerTargetType(Broker broker, String... fields) {
    this.broker = broker;
    this.fields = List.of(fields);
  }

  /** Checks the fields. Connects to nothing. */
  protected abstract BrokerWriter.Opener parse(Fields fields);

  @Override
  public final String name() {
    return broker.type();
  }

  @Override
  public final ObjectNode prepare(ObjectNode given, @Nullable ObjectNode stored) {
    ObjectNode settings = Secrets.restore(given, stored);
    parse(broker.read("target", settings, fields));
    return settings;
  }

  @Override
  public final ObjectNode mask(ObjectNode stored) {
    return Secrets.mask(stored);
  }

  @Override
  public final Sender open(Subscription subscription, int maxBody) {
    return new BrokerSender(
        subscription, parse(broker.read("target", subscription.target().settings(), fields)));
  }
}

package dev.onward.bridges.nats;

import dev.onward.Fields;
import dev.onward.bridges.broker.BrokerTargetType;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Template;

/** Targets of type {@code nats}: a subject that a JetStream stream stores. */
public final class NatsTargetType extends BrokerTargetType {
  /** Made by {@link java.util.ServiceLoader}. */
  public NatsTargetType() {
    super(NatsSettings.BROKER);
  }

  @Override
  protected BrokerWriter.Opener parse(Fields fields) {
    NatsSettings settings = NatsSettings.read(fields);
    Template subject = Template.target(fields, "subject", NatsSettings.SUBJECTS);
    return timeout -> new NatsWriter(settings, subject, timeout);
  }
}

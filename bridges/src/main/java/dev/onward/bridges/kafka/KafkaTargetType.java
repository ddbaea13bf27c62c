package dev.onward.bridges.kafka;

import dev.onward.Fields;
import dev.onward.bridges.broker.BrokerTargetType;
import dev.onward.bridges.broker.BrokerWriter;

/** Targets of type {@code kafka}: a topic, partitioned by the message's key. */
public final class KafkaTargetType extends BrokerTargetType {
  /** Made by {@link java.util.ServiceLoader}. */
  public KafkaTargetType() {
    super(KafkaSettings.BROKER);
  }

  @Override
  protected BrokerWriter.Opener parse(Fields fields) {
    KafkaSettings settings = KafkaSettings.read(fields);
    return timeout -> new KafkaWriter(settings, timeout);
  }
}

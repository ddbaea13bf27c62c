package dev.onward.bridges.kafka;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.BrokerSourceType;
import java.util.List;
import java.util.Optional;

/** Sources of type {@code kafka}: all of a topic's partitions, or some fixed ones. */
public final class KafkaSourceType extends BrokerSourceType {
  /** Made by {@link java.util.ServiceLoader}. */
  public KafkaSourceType() {
    super(KafkaSettings.BROKER, "group", "partitions");
  }

  @Override
  protected BrokerReader.Opener parse(Fields fields) {
    KafkaSettings settings = KafkaSettings.read(fields);
    Optional<String> group = Broker.name(fields, "group");
    List<Integer> partitions =
        fields.texts("partitions").map(KafkaSourceType::numbers).orElse(List.of());
    return (name, state) -> new KafkaReader(settings, group.orElse(name), partitions, state);
  }

  private static List<Integer> numbers(List<String> texts) {
    if (texts.isEmpty() || !texts.stream().allMatch(text -> text.strip().matches("[0-9]{1,9}"))) {
      throw new InvalidException(
          "partitions must list numbers, such as [0, 1]; leave it out to read them all");
    }
    return texts.stream().map(text -> Integer.valueOf(text.strip())).distinct().toList();
  }
}

package dev.onward.bridges.kafka;

import static java.util.Objects.requireNonNull;

import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads assigned partitions, and uses the group only for a copy of its offsets. A topic that is
 * made again has the old name and offsets but a new id, so that id is part of each record's
 * identity, is checked after each fetch, and is committed with each offset.
 */
final class KafkaReader implements BrokerReader {
  private static final Duration IDLE_CHECK = Duration.ofSeconds(1);

  /** Kafka forgets an offset of such a group a week after its last commit, by default. */
  private static final Duration RECOMMIT = Duration.ofHours(1);

  private final KafkaSettings settings;
  private final Admin admin;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicDescription topic;
  private final KafkaOffsets offsets;
  private final Map<TopicPartition, OffsetAndMetadata> read = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> acknowledged = new HashMap<>();
  private long recommitAt = System.nanoTime();
  private @Nullable Exception commitFailure;
  private long checkedAt = System.nanoTime();

  KafkaReader(KafkaSettings settings, String group, List<Integer> partitions, SourceState state)
      throws Exception {
    this.settings = settings;
    Map<String, Object> properties = settings.properties();
    properties.put("default.api.timeout.ms", (int) Endpoint.TIMEOUT.toMillis());
    properties.put("request.timeout.ms", (int) Endpoint.TIMEOUT.toMillis());
    admin = Admin.create(properties);
    try {
      topic = describe();
      consumer = consumer(settings, group);
    } catch (Exception e) {
      admin.close(Duration.ZERO);
      throw e;
    }
    try {
      offsets = new KafkaOffsets(consumer, state, group, topic.topicId().toString());
      acknowledged.putAll(offsets.restore(assign(partitions)));
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  private static KafkaConsumer<byte[], byte[]> consumer(KafkaSettings settings, String group)
      throws IOException {
    Map<String, Object> properties = settings.properties();
    properties.put("group.id", group);
    properties.put("enable.auto.commit", false);
    properties.put("auto.offset.reset", "none");
    properties.put("isolation.level", "read_committed");
    properties.put("allow.auto.create.topics", false);
    properties.put("max.poll.records", 2 * BATCH);
    properties.put("fetch.max.bytes", BATCH_BYTES);
    properties.put("max.partition.fetch.bytes", BATCH_BYTES);
    properties.put("fetch.max.wait.ms", (int) WAIT.toMillis());
    properties.put("default.api.timeout.ms", 3 * (int) Endpoint.TIMEOUT.toMillis());
    return new KafkaConsumer<>(
        properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private Set<TopicPartition> assign(List<Integer> wanted) throws IOException {
    int count = topic.partitions().size();
    if (wanted.stream().anyMatch(partition -> partition >= count)) {
      throw new IOException(
          "topic " + topic.name() + " has partitions 0 to " + (count - 1) + "; list only those");
    }
    Set<TopicPartition> partitions =
        (wanted.isEmpty() ? IntStream.range(0, count).boxed() : wanted.stream())
            .map(partition -> new TopicPartition(topic.name(), partition))
            .collect(Collectors.toSet());
    consumer.assign(partitions);
    return partitions;
  }

  @Override
  public List<Received> read() throws Exception {
    if (commitFailure != null) {
      throw new IOException("the group's offsets cannot be committed", commitFailure);
    }
    if (System.nanoTime() - recommitAt >= 0) {
      recommitAt = System.nanoTime() + RECOMMIT.toNanos();
      commit(acknowledged);
    }
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(WAIT);
    } catch (OffsetOutOfRangeException e) {
      checkTopic();
      records = new ConsumerRecords<>(Map.of(), offsets.skipGap(e));
    }
    // A consumer says nothing of a broker that is down, so this is the health check too.
    if (!records.isEmpty() || System.nanoTime() - checkedAt > IDLE_CHECK.toNanos()) {
      checkTopic();
    }
    read.clear();
    // Offsets also advance without records, past transaction markers and aborted records.
    records
        .nextOffsets()
        .forEach((partition, next) -> read.put(partition, offsets.addMetadata(next)));
    read.entrySet().removeAll(acknowledged.entrySet());
    List<Received> batch = new ArrayList<>(records.count());
    String id = topic.topicId().toString();
    records.forEach(record -> batch.add(KafkaRecords.read(id, record)));
    return batch;
  }

  private void checkTopic() throws IOException, InterruptedException {
    TopicDescription now = describe();
    if (!now.topicId().equals(topic.topicId())
        || now.partitions().size() != topic.partitions().size()) {
      throw new IOException("topic " + topic.name() + " was made again, or has more partitions");
    }
    checkedAt = System.nanoTime();
  }

  @Override
  public Map<String, String> getCheckpoints() {
    return offsets.toCheckpoints(read);
  }

  @Override
  public void acknowledge() {
    acknowledged.putAll(read);
    commit(read);
  }

  /** A commit that is lost does no harm, since the store has the offsets. */
  private void commit(Map<TopicPartition, OffsetAndMetadata> next) {
    consumer.commitAsync(
        Map.copyOf(next),
        (_, failure) -> {
          if (failure != null && !(failure instanceof RetriableException)) {
            commitFailure = failure;
          }
        });
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }

  private TopicDescription describe() throws IOException, InterruptedException {
    String name = settings.topic();
    try {
      return requireNonNull(admin.describeTopics(List.of(name)).allTopicNames().get().get(name));
    } catch (ExecutionException e) {
      throw new IOException("cannot read topic " + name + " at " + settings.endpoint(), e);
    }
  }
}

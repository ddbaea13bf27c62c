package dev.onward.bridges.kafka;

import dev.onward.bridges.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Positions a source's consumer. Offsets are checkpoints in the store, saved with their records.
 * The group has a copy, which Kafka may expire. That copy has priority only if something else
 * committed it: an operator, or another store that the partition has moved from.
 */
final class KafkaOffsets {
  private static final String STORE_ID_CHECKPOINT = "kafka/store-id";
  private static final Pattern TOPIC_ID = Pattern.compile("^onward-.*topic-id=(\\S+)$");
  private static final int NO_EPOCH = -1;

  private final Consumer<byte[], byte[]> consumer;
  private final SourceState state;
  private final String group;
  private final String topicId;
  private final Map<String, String> initialCheckpoints;
  private final String storeId;

  KafkaOffsets(Consumer<byte[], byte[]> consumer, SourceState state, String group, String topicId) {
    this.consumer = consumer;
    this.state = state;
    this.group = group;
    this.topicId = topicId;
    initialCheckpoints = state.getCheckpoints();
    storeId = initialCheckpoints.getOrDefault(STORE_ID_CHECKPOINT, UUID.randomUUID().toString());
  }

  /** Seeks each assigned partition to where the source resumes, and returns those offsets. */
  Map<TopicPartition, OffsetAndMetadata> restore(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(partitions);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    boolean topicRecreated = false;
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata offset = selectOffset(partition, committed.get(partition));
      if (offset == null || isOfOtherTopic(offset)) {
        topicRecreated |= offset != null;
        offset = getBeginning(partition);
      }
      consumer.seek(partition, offset);
      offsets.put(partition, addMetadata(offset));
    }
    if (topicRecreated) {
      state.reportGap(
          "topic %s was deleted and created again, and any unread records were deleted with it"
              .formatted(partitions.iterator().next().topic()));
    }
    Map<String, String> checkpoints = toCheckpoints(offsets);
    checkpoints.put(STORE_ID_CHECKPOINT, storeId);
    checkpoints.entrySet().removeAll(initialCheckpoints.entrySet());
    state.saveCheckpoints(checkpoints);
    return offsets;
  }

  /** Reports the records that Kafka no longer has, seeks past them, and returns the new offsets. */
  Map<TopicPartition, OffsetAndMetadata> skipGap(OffsetOutOfRangeException failure) {
    Map<TopicPartition, OffsetAndMetadata> divergent =
        failure instanceof LogTruncationException truncation
            ? truncation.divergentOffsets()
            : Map.of();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    failure
        .offsetOutOfRangePartitions()
        .forEach((partition, expected) -> {
          OffsetAndMetadata next =
              Optional.ofNullable(divergent.get(partition))
                  .orElseGet(() -> getBeginning(partition));
          state.reportGap(
              next.offset() > expected
                  ? "Kafka deleted offsets %d to %d of partition %s before the source read them"
                      .formatted(expected, next.offset() - 1, partition)
                  : "partition %s was truncated below offset %d; reading resumes at offset %d"
                      .formatted(partition, expected, next.offset()));
          consumer.seek(partition, next);
          offsets.put(partition, next);
        });
    return offsets;
  }

  /** The offset with the ids of this store and topic, as it is committed to the group. */
  OffsetAndMetadata addMetadata(OffsetAndMetadata offset) {
    return new OffsetAndMetadata(offset.offset(), offset.leaderEpoch(), formatMetadata(topicId));
  }

  Map<String, String> toCheckpoints(Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<String, String> checkpoints = new HashMap<>();
    offsets.forEach((partition, offset) ->
        checkpoints.put(
            getCheckpointName(partition),
            topicId + " " + offset.offset() + " " + offset.leaderEpoch().orElse(NO_EPOCH)));
    return checkpoints;
  }

  private @Nullable OffsetAndMetadata selectOffset(
      TopicPartition partition, @Nullable OffsetAndMetadata committed) {
    String checkpoint = initialCheckpoints.get(getCheckpointName(partition));
    if (checkpoint == null || (committed != null && !committed.metadata().contains(storeId))) {
      return committed;
    }
    String[] fields = checkpoint.split(" ", -1);
    return new OffsetAndMetadata(
        Long.parseLong(fields[1]),
        Optional.of(Integer.valueOf(fields[2])).filter(epoch -> epoch != NO_EPOCH),
        formatMetadata(fields[0]));
  }

  private boolean isOfOtherTopic(OffsetAndMetadata offset) {
    Matcher metadata = TOPIC_ID.matcher(offset.metadata());
    return metadata.matches() && !metadata.group(1).equals(topicId);
  }

  private OffsetAndMetadata getBeginning(TopicPartition partition) {
    return new OffsetAndMetadata(
        Objects.requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition)));
  }

  private String formatMetadata(String offsetTopicId) {
    return "onward-store=" + storeId + " topic-id=" + offsetTopicId;
  }

  private String getCheckpointName(TopicPartition partition) {
    return "kafka/"
        + SourceState.hashName(group + "/" + partition.topic())
        + "/"
        + partition.partition();
  }
}

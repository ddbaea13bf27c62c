package dev.onward.bridges.nats;

import dev.onward.bridges.SourceState;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Detects messages that a stream's limits or a purge removed before the source read them. It needs
 * a consumer that takes every message of the stream, since the subjects of removed ones are
 * unknown.
 */
final class StreamGapDetector {
  private final JetStreamManagement jetStream;
  private final SourceState state;
  private final String stream;
  private final String checkpointName;
  private final boolean enabled;

  /** The highest sequence that was read, or 0 if none is known. */
  private long lastSequence;

  StreamGapDetector(JetStreamManagement jetStream, ConsumerInfo consumer, SourceState state)
      throws IOException, JetStreamApiException {
    this.jetStream = jetStream;
    this.state = state;
    stream = consumer.getStreamName();
    checkpointName = "nats/" + SourceState.hashName(stream + "/" + consumer.getName());
    StreamInfo streamInfo = jetStream.getStreamInfo(stream);
    StreamConfiguration config = streamInfo.getConfiguration();
    String filter = consumer.getConsumerConfiguration().getFilterSubject();
    enabled =
        config.getRetentionPolicy() == RetentionPolicy.Limits
            && (filter == null
                || filter.equals(">")
                || config.getSubjects().equals(List.of(filter)));
    // A consumer that has delivered nothing is new, and the checkpoint is its predecessor's.
    if (enabled && consumer.getDelivered().getConsumerSequence() > 0) {
      long checkpoint = Long.parseLong(state.getCheckpoints().getOrDefault(checkpointName, "0"));
      lastSequence = checkpoint <= streamInfo.getStreamState().getLastSequence() ? checkpoint : 0;
      if (lastSequence > 0 && reportIfSkipped(fetchFirstSequence())) {
        state.saveCheckpoints(getCheckpoint());
      }
    }
  }

  /** Checks the sequences of a batch, and returns the checkpoint to save with it. */
  Map<String, String> advance(List<Long> sequences) throws IOException, JetStreamApiException {
    if (!enabled || sequences.isEmpty()) {
      return Map.of();
    }
    // Zero until it is needed. A stream with deleted messages has many jumps in each batch.
    long firstKept = 0;
    for (long sequence : sequences) {
      if (lastSequence > 0 && sequence > lastSequence + 1) {
        firstKept = firstKept == 0 ? fetchFirstSequence() : firstKept;
        reportIfSkipped(Math.min(sequence, firstKept));
      }
      lastSequence = Math.max(lastSequence, sequence);
    }
    return getCheckpoint();
  }

  private long fetchFirstSequence() throws IOException, JetStreamApiException {
    return jetStream.getStreamInfo(stream).getStreamState().getFirstSequence();
  }

  /** Reports the sequences between {@code lastSequence} and {@code firstKept}, if there are any. */
  private boolean reportIfSkipped(long firstKept) {
    if (firstKept <= lastSequence + 1) {
      return false;
    }
    state.reportGap(
        "stream %s removed sequences %d to %d before the source read them"
            .formatted(stream, lastSequence + 1, firstKept - 1));
    lastSequence = firstKept - 1;
    return true;
  }

  private Map<String, String> getCheckpoint() {
    return Map.of(checkpointName, Long.toString(lastSequence));
  }
}

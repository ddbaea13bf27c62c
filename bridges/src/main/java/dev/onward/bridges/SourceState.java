package dev.onward.bridges;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Onward;
import dev.onward.Producer;
import dev.onward.Registry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A source's checkpoints and detected gaps, which the store keeps across restarts and nodes. Each
 * method blocks while the store is unavailable, as {@link Intake#store} does.
 */
public final class SourceState {
  private static final Logger log = LoggerFactory.getLogger(Sources.class);
  private static final String RESOURCE_CHECKPOINT = "resource";
  private static final String NO_RESOURCE = "none";

  private final Intake intake;
  private final Producer producer;

  SourceState(Intake intake) {
    this.intake = intake;
    producer = getProducer(intake.onward(), intake.name());
  }

  static Producer getProducer(Onward onward, String sourceName) {
    return onward.producer("source/" + hashName(sourceName));
  }

  static SourceStatus.@Nullable Gap getLastGap(Onward onward, String sourceName) {
    JsonNode json = getGapRegistry(onward).all().get(sourceName);
    return json == null ? null : JsonMapper.shared().treeToValue(json, SourceStatus.Gap.class);
  }

  /** Deletes the checkpoints and the gap of a deleted source, and releases its keys. */
  static void delete(Onward onward, String sourceName) {
    getProducer(onward, sourceName).delete();
    getGapRegistry(onward).delete(sourceName);
  }

  private static Registry getGapRegistry(Onward onward) {
    return onward.registry("source-gaps");
  }

  /** A fixed-length name for any text, to keep checkpoint names and values within their limit. */
  public static String hashName(String text) {
    return Intake.digest(text.getBytes(UTF_8)).substring(0, 32);
  }

  /** Reads the checkpoints from the store. */
  public Map<String, String> getCheckpoints() {
    return intake.persist(producer::getCheckpoints);
  }

  /** Saves these checkpoints. The others keep their values. */
  public void saveCheckpoints(Map<String, String> checkpoints) {
    if (!checkpoints.isEmpty()) {
      intake.persist(() -> producer.publishAsync(List.of(), checkpoints).join());
    }
  }

  /** Reports in the log and in the source's status that the broker may have lost messages. */
  public void reportGap(String description) {
    log.warn("Source \"{}\" detected a gap: {}", intake.name(), description);
    SourceStatus.Gap previous = getLastGap(intake.onward(), intake.name());
    SourceStatus.Gap gap =
        new SourceStatus.Gap(
            description, Instant.now(), previous == null ? 1 : previous.count() + 1);
    JsonNode json = JsonMapper.shared().valueToTree(gap);
    intake.persist(() -> getGapRegistry(intake.onward()).put(intake.name(), json));
  }

  /** Records that the queue, consumer or session with this id holds the source's messages. */
  public void markResourcePresent(String resourceId) {
    if (!isResourcePresent(resourceId)) {
      saveCheckpoints(Map.of(RESOURCE_CHECKPOINT, hashName(resourceId)));
    }
  }

  /** Reports a gap, once, if the resource was marked as present. */
  public void markResourceMissing(String resourceId, String gapDescription) {
    if (isResourcePresent(resourceId)) {
      reportGap(gapDescription);
      saveCheckpoints(Map.of(RESOURCE_CHECKPOINT, NO_RESOURCE));
    }
  }

  private boolean isResourcePresent(String resourceId) {
    return hashName(resourceId).equals(getCheckpoints().get(RESOURCE_CHECKPOINT));
  }
}

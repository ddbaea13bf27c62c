package dev.onward.bridges;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A source, and how it fares on this node since the node started.
 *
 * @param name its name
 * @param definition with its secrets masked
 * @param state what it is doing
 * @param error why it is failing
 * @param stored how many messages it published
 * @param duplicates how many it recognised as repeats
 * @param parked how many it parked as invalid
 * @param lastMessageAt when it last took one
 * @param lastGap the latest gap that any node detected, which is kept until the source is deleted
 */
public record SourceStatus(
    String name,
    ObjectNode definition,
    State state,
    @Nullable String error,
    long stored,
    long duplicates,
    long parked,
    @Nullable Instant lastMessageAt,
    @Nullable Gap lastGap) {

  /**
   * A loss at the broker that may have affected messages which the source had not read.
   *
   * @param description what was lost
   * @param detectedAt when the source detected it
   * @param count how many gaps the source has detected, including this one
   */
  public record Gap(String description, Instant detectedAt, long count) {}

  /** The last gap, if it was detected within a day and so needs attention. */
  public Optional<Gap> findRecentGap() {
    Instant cutoff = Instant.now().minus(Duration.ofDays(1));
    return Optional.ofNullable(lastGap).filter(gap -> gap.detectedAt().isAfter(cutoff));
  }

  /** What a source is doing on this node. */
  public enum State {
    /** It has not connected yet. */
    STARTING,
    /** It is connected, and takes what arrives. */
    RUNNING,
    /** Another node runs it. */
    STANDBY,
    /** It cannot work, and keeps trying. */
    FAILING
  }

  /** The definition's {@code type}. */
  public String type() {
    return definition.path("type").asString();
  }

  /** The HTTP API's form: the name, the masked definition and {@code status}. */
  public ObjectNode toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("name", name);
    json.setAll(definition.deepCopy());
    json.putObject("status")
        .put("state", state.name().toLowerCase(Locale.ROOT))
        .put("error", error)
        .put("stored", stored)
        .put("duplicates", duplicates)
        .put("parked", parked)
        .put("lastMessageAt", lastMessageAt == null ? null : lastMessageAt.toString())
        .set("lastGap", JsonMapper.shared().valueToTree(lastGap));
    return json;
  }
}

package dev.onward.bridges;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** One source's state and counts on this node. It logs a line only when the state changes. */
final class SourceHealth {
  private static final Logger log = LoggerFactory.getLogger(Sources.class);

  private final String name;
  private ObjectNode definition = JsonNodeFactory.instance.objectNode();
  private SourceStatus.State state = SourceStatus.State.STARTING;
  private @Nullable String error;
  private long stored;
  private long duplicates;
  private long parked;
  private @Nullable Instant lastMessageAt;

  SourceHealth(String name) {
    this.name = name;
  }

  synchronized void defined(ObjectNode definition) {
    this.definition = definition;
    enter(SourceStatus.State.STARTING);
  }

  synchronized void enter(SourceStatus.State next) {
    if (next != state && next != SourceStatus.State.STARTING) {
      log.info("Source \"{}\": {}", name, next.name().toLowerCase(Locale.ROOT));
    }
    state = next;
    error = null;
  }

  synchronized void failed(Throwable failure) {
    error = Secrets.describe(failure, definition);
    if (state != SourceStatus.State.FAILING) {
      log.warn("Source \"{}\" is failing, and keeps trying: {}", name, error);
    }
    state = SourceStatus.State.FAILING;
  }

  synchronized void count(long newlyStored, long newDuplicates, long newlyParked) {
    stored += newlyStored;
    duplicates += newDuplicates;
    parked += newlyParked;
    lastMessageAt = Instant.now();
  }

  synchronized SourceStatus status(SourceStatus.@Nullable Gap lastGap) {
    return new SourceStatus(
        name,
        Secrets.mask(definition),
        state,
        error,
        stored,
        duplicates,
        parked,
        lastMessageAt,
        lastGap);
  }
}

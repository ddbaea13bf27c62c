package dev.onward.bridges;

import dev.onward.Registry;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes what a source subscribed at its broker, after the source is deleted or given another
 * type. It runs on the source's thread, so it never overlaps a new source of the same name.
 */
final class SourceCleanup implements Source {
  private static final Logger log = LoggerFactory.getLogger(Sources.class);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);
  private static final int MAX_ATTEMPTS = 720;

  private final Map<String, SourceType> types;
  private final Intake intake;
  private final RemoteSubscriptions subscriptions;
  private int failedAttempts;

  SourceCleanup(Map<String, SourceType> types, Intake intake) {
    this.types = types;
    this.intake = intake;
    subscriptions = new RemoteSubscriptions(intake);
  }

  /** Makes one attempt if the source last connected with a type other than {@code typeName}. */
  void removeOtherType(String typeName) {
    subscriptions
        .loadDefinition()
        .filter(previous -> !previous.path("type").asString().equals(typeName))
        .ifPresent(previous -> removeSubscriptions(previous, true));
  }

  /** Cleans up after a deleted source, with retries, and then stops the thread. */
  @Override
  public void step() {
    while (!attemptCleanup() && intake.pause(RETRY_INTERVAL)) {
      failedAttempts++;
    }
    intake.stop();
  }

  /** Returns whether no further attempt is needed. */
  private boolean attemptCleanup() {
    Registry definitions = intake.onward().registry(Sources.REGISTRY);
    definitions.refresh();
    ObjectNode previous = subscriptions.loadDefinition().orElse(null);
    return previous == null
        || definitions.all().containsKey(intake.name())
        || removeSubscriptions(previous, failedAttempts + 1 == MAX_ATTEMPTS);
  }

  /** Returns whether the record was deleted. */
  private boolean removeSubscriptions(ObjectNode previous, boolean lastAttempt) {
    String typeName = previous.path("type").asString();
    try {
      SourceType type = types.get(typeName);
      if (type == null) {
        throw new IOException("type " + typeName + " is not available on this node");
      }
      for (RemoteSubscription subscription : subscriptions.load()) {
        if (!subscriptions.isShared(typeName, subscription)) {
          type.unsubscribe(previous, subscription);
        }
      }
    } catch (Exception e) {
      if (lastAttempt || failedAttempts == 0) {
        log.warn(
            "Source \"{}\" cannot remove {} at its former broker; {}: {}",
            intake.name(),
            subscriptions.load(),
            lastAttempt ? "remove it manually" : "retrying for an hour",
            Secrets.describe(e, previous));
      }
      if (!lastAttempt) {
        return false;
      }
    }
    SourceState.delete(intake.onward(), intake.name());
    subscriptions.delete();
    return true;
  }

  @Override
  public void close() {}
}

package dev.onward.bridges.broker;

import dev.onward.bridges.Intake;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.RemoteSubscriptions;
import dev.onward.bridges.Secrets;
import dev.onward.bridges.Sources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Records a reader's subscription, and removes those of the source's earlier definitions. The new
 * one exists before an old one is removed, so a message that matches both is never missed.
 *
 * <p>Removal uses the current URL. An earlier URL can be another address of the same broker.
 */
final class SubscriptionReconciler {
  private static final Logger log = LoggerFactory.getLogger(Sources.class);

  private final String sourceName;
  private final ObjectNode definition;
  private final BrokerReader.Opener opener;
  private final BrokerReader reader;
  private final RemoteSubscriptions records;
  private final List<RemoteSubscription> subscriptions = new ArrayList<>();
  private final Map<RemoteSubscription, Future<?>> removals = new HashMap<>();

  SubscriptionReconciler(
      Intake intake, ObjectNode definition, BrokerReader.Opener opener, BrokerReader reader) {
    this.sourceName = intake.name();
    this.definition = definition;
    this.opener = opener;
    this.reader = reader;
    records = new RemoteSubscriptions(intake);
  }

  /** Records the reader's subscription, and starts to remove the others. */
  void start() {
    List<RemoteSubscription> current = reader.getSubscription().stream().toList();
    List<RemoteSubscription> obsolete =
        records.load().stream().filter(recorded -> !current.contains(recorded)).toList();
    subscriptions.addAll(obsolete);
    subscriptions.addAll(current);
    records.save(definition, subscriptions);
    obsolete.forEach(subscription -> removals.put(subscription, startRemoval(subscription)));
  }

  /** Deletes the records of the subscriptions that have been removed since the last call. */
  void recordFinishedRemovals() {
    removals.entrySet().removeIf(removal -> finishRemoval(removal.getKey(), removal.getValue()));
  }

  private Future<?> startRemoval(RemoteSubscription obsolete) {
    try {
      if (reader.getSubscription().filter(own -> own.id().equals(obsolete.id())).isPresent()) {
        return reader.unsubscribe(obsolete);
      }
      if (!records.isShared(definition.path("type").asString(), obsolete)) {
        opener.unsubscribe(obsolete);
      }
      return CompletableFuture.completedFuture(obsolete);
    } catch (Exception e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** A failure leaves the source running: each reconnect counts against a redelivery limit. */
  private boolean finishRemoval(RemoteSubscription obsolete, Future<?> removal) {
    if (!removal.isDone()) {
      return false;
    }
    if (removal.state() == Future.State.SUCCESS) {
      subscriptions.remove(obsolete);
      records.save(definition, subscriptions);
    } else {
      log.warn(
          "Source \"{}\" cannot remove {}, and retries at its next connect: {}",
          sourceName,
          obsolete,
          Secrets.describe(removal.exceptionNow(), definition));
    }
    return true;
  }
}

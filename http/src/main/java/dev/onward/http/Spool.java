package dev.onward.http;

import dev.onward.Handler;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardException;
import dev.onward.Parked;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.UnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes to a server through a local SQLite file, so that publishing goes on while the server is
 * out of reach. It is an embedded node whose one subscription forwards in batches, in the order of
 * each key, and without duplicates. Safe for use by many threads.
 */
public final class Spool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
  private static final String FORWARD = "forward";
  private static final int BATCH_MESSAGES = 500;

  private final OnwardClient client;
  private final Path file;
  private final Onward node;
  private final SpoolForwarder forwarder;
  private final SpoolSpace space;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Spool(
      OnwardClient client, Path file, Onward node, SpoolForwarder forwarder, SpoolSpace space) {
    this.client = client;
    this.file = file;
    this.node = node;
    this.forwarder = forwarder;
    this.space = space;
  }

  /**
   * Opens the spool, which is made if it is missing, and starts to forward what it holds.
   *
   * @param client is not closed with the spool
   * @param maxBytes how much of the file may be in use before publishes are refused; 1 MiB or more
   */
  public static Spool open(OnwardClient client, Path file, long maxBytes) {
    if (maxBytes < 1 << 20) {
      throw new InvalidException("the spool's limit is " + maxBytes + " bytes; give 1 MiB or more");
    }
    SpoolForwarder forwarder = new SpoolForwarder(client.getServerCalls());
    Handler handler =
        new Handler(
            byte[].class,
            BATCH_MESSAGES,
            Duration.ZERO,
            /* allOrNothing= */ true,
            (_, deliveries) ->
                Collections.nCopies(deliveries.size(), forwarder.forwardDeliveries(deliveries)));
    Onward node =
        Onward.builder(file)
            .maxBody(Limits.MAX_BODY_BYTES)
            .retention(Duration.ofSeconds(1))
            .shutdownTimeout(Duration.ofSeconds(2))
            .subscribe(
                Subscription.named(FORWARD)
                    .topics(">")
                    .orderedByKey()
                    .parkedHoldsKey(false)
                    .timeout(Duration.ofMinutes(10))
                    .retry(
                        Retry.exponential(Duration.ofMillis(200), Duration.ofSeconds(30))
                            .unlimited())
                    .parkOn(InvalidException.class)
                    .handler(handler))
            .start();
    try {
      forwarder.loadProducerName(node.registry("spool"));
      return new Spool(client, file, node, forwarder, new SpoolSpace(file, maxBytes));
    } catch (RuntimeException e) {
      node.close();
      throw e;
    }
  }

  /** Publishes one message as {@link #publish(List)} does. */
  public Published publish(Message message) {
    return publish(List.of(message)).get(0);
  }

  /**
   * Stores all of the messages or none, and returns once they are on the local disk. The ids are
   * those that the server will give them.
   *
   * @throws UnavailableException if the spool is full
   */
  public List<Published> publish(List<Message> messages) {
    Instant now = Instant.now();
    List<Message> local =
        messages.stream()
            .map(message -> Spooled.wrap(Batch.keyed(message.encoded(client.mapper())), now))
            .toList();
    return space.holding(local, () -> node.publish(local));
  }

  /** How many messages wait to be forwarded. */
  public long waiting() {
    return status().unfinished();
  }

  /** How forwarding is doing: its counts, its breaker and its last error. */
  public SubscriptionStatus status() {
    return node.subscriptions().get(FORWARD).orElseThrow();
  }

  /** The messages that the server refused, or that expired here. They count towards the limit. */
  public ParkedDeliveries parked() {
    return node.parked();
  }

  /**
   * Stops forwarding. What is left is forwarded when the file is next opened. If nothing is left,
   * the server is told that it need not retain this spool's idempotency keys any longer.
   */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    try {
      space.close();
    } finally {
      node.close();
    }
    try {
      if (!hasUnconfirmedMessages()) {
        forwarder.releaseKeys();
      }
    } catch (OnwardException e) {
      LOG.debug("The server retains the idempotency keys of the spool {}", file, e);
    }
  }

  /**
   * Reads the file after the forwarding node has stopped, so that no forward can start or settle
   * after the check. An expired message counts: the server may have it, and it may be retried.
   */
  private boolean hasUnconfirmedMessages() {
    try (Onward reader = Onward.builder(file).startManual()) {
      return reader.subscriptions().get(FORWARD).orElseThrow().unfinished() > 0
          || reader.parked().count(ParkedFilter.ALL.reason(Parked.Reason.EXPIRED)) > 0;
    }
  }
}

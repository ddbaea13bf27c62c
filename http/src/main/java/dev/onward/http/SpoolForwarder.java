package dev.onward.http;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.Registry;
import dev.onward.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Publishes a spool's messages to the server as a named producer, so that the server retains their
 * idempotency keys through an outage of any length.
 */
final class SpoolForwarder {
  private static final String PRODUCER_DOCUMENT = "producer";
  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(2);

  /** Small enough to cross a slow link within the client's timeout. */
  private static final int MAX_REQUEST_BYTES = 256 << 10;

  private final ServerCalls server;

  /** The node may start a forward before the name has been read from its file. */
  private final CompletableFuture<String> producerName = new CompletableFuture<>();

  SpoolForwarder(ServerCalls server) {
    this.server = server;
  }

  /** Reads the producer name, and generates it if the spool has none. */
  void loadProducerName(Registry registry) {
    registry.putIfAbsent(
        PRODUCER_DOCUMENT,
        JsonNodeFactory.instance.objectNode().put("name", "spool-" + UUID.randomUUID()));
    registry.refresh();
    producerName.complete(
        Objects.requireNonNull(registry.all().get(PRODUCER_DOCUMENT)).path("name").asString());
  }

  /**
   * Publishes the deliveries with one try, and returns the outcome of them all.
   *
   * @throws InvalidException if the server refuses a message. The engine then splits the batch, and
   *     parks that message alone
   */
  Outcome forwardDeliveries(List<Delivery> deliveries) {
    try {
      Batch batch = new Batch();
      for (Delivery delivery : deliveries) {
        if (batch.count() > 0 && batch.bytes() + delivery.size() > MAX_REQUEST_BYTES) {
          publishBatch(batch);
          batch = new Batch();
        }
        batch.add(Spooled.unwrap(delivery, Instant.now()));
      }
      publishBatch(batch);
      return Outcome.done();
    } catch (RetryAfterException e) {
      return e.toOutcome();
    }
  }

  /** Lets the server expire the retained keys. No forward may be in flight or be repeated later. */
  void releaseKeys() {
    String path = "/v1/producers/" + OnwardClient.escape(ServerCalls.await(producerName));
    server.checked(
        server.sendOnce(
            server.request("DELETE", path, Map.of(), new byte[0], true), RELEASE_TIMEOUT));
  }

  private void publishBatch(Batch batch) {
    try {
      batch.publish(server, this::sendPublish);
    } catch (OnwardException e) {
      String error = String.valueOf(e.getMessage());
      throw Batch.blamesAMessage(e)
          ? new InvalidException(error)
          : new UnavailableException(error, e);
    }
  }

  private Response sendPublish(Request request) {
    request.headers().set(OnwardHeaders.PRODUCER, ServerCalls.await(producerName));
    Response response = server.sendOnce(request, server.getTimeout());
    if (response.succeeded()) {
      return response;
    }
    Duration delay = response.retryAfter(Instant.now()).orElse(null);
    if (delay != null) {
      throw new RetryAfterException(server.detail(response), delay);
    }
    // A gateway's refusal is not caused by a message, unless it is for the size.
    if (response.status() != 413 && !response.json().has("detail")) {
      throw new UnavailableException(server.detail(response));
    }
    return server.checked(response);
  }
}

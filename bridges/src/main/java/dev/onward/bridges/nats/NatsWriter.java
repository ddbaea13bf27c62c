package dev.onward.bridges.nats;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Template;
import dev.onward.bridges.broker.WireHeaders;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamStatusException;
import io.nats.client.Message;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Publishes to JetStream, which answers each message once a stream has stored it. */
final class NatsWriter implements BrokerWriter {
  static final String MESSAGE_ID = "Nats-Msg-Id";

  /** JetStream's error codes for a message, and for headers, over the stream's limit. */
  private static final Set<Integer> TOO_LARGE = Set.of(10054, 10097);

  /** Values are ASCII and are trimmed, and names that start with Nats- instruct the server. */
  private static final WireHeaders HEADERS =
      new WireHeaders((name, value) ->
          !name.toLowerCase(Locale.ROOT).startsWith("nats-")
              && value.equals(value.strip())
              && value.chars().allMatch(c -> c >= ' ' && c <= '~'));

  private final Connection connection;
  private final Template subjects;
  private final Duration timeout;

  NatsWriter(NatsSettings settings, Template subjects, Duration timeout) throws Exception {
    this.subjects = subjects;
    this.timeout = timeout;
    connection = NatsConnections.open(settings, trouble -> {});
  }

  @Override
  public CompletableFuture<Outcome> write(Delivery delivery) {
    String subject = subjects.fill(delivery);
    Headers headers = new Headers();
    HEADERS.of(delivery).forEach(headers::put);
    // A stream drops a repeated id. The receipt, a secret, is the same for each attempt of one
    // delivery, and differs for a replay or another subscription.
    headers.put(
        MESSAGE_ID,
        StreamMessage.qualifyKey(delivery.idempotencyKey(), subject)
            + "@"
            + SourceState.hashName(delivery.receipt()));
    long size = (long) delivery.size() + headers.serializedLength();
    if (size > connection.getMaxPayload()) {
      // The server would close the connection on every other message in flight.
      throw new InvalidException(
          "the message is %d bytes with its headers, over the server's max_payload of %d"
              .formatted(size, connection.getMaxPayload()));
    }
    return connection
        .requestWithTimeout(subject, headers, delivery.body(), timeout)
        .handle((answer, failure) -> failure == null ? outcome(answer) : failed(subject, failure));
  }

  private static Outcome outcome(Message answer) {
    try {
      var _ = new PublishAck(answer);
      return Outcome.done();
    } catch (JetStreamApiException e) {
      String error = "JetStream: " + e.getMessage();
      if (TOO_LARGE.contains(e.getApiErrorCode())) {
        return Outcome.park(error);
      }
      return e.getErrorCode() == 503 ? Outcome.unavailable(error) : Outcome.retry(error);
    } catch (IOException e) {
      return Outcome.retry("the answer did not come from a stream; check the subject");
    }
  }

  private Outcome failed(String subject, Throwable failure) {
    if (failure instanceof JetStreamStatusException) {
      return Outcome.retry("no stream takes subject " + Limits.quote(subject) + "; create one");
    }
    String error = connection.getLastError();
    return Outcome.unavailable(
        "NATS did not confirm the message"
            + (error == null || error.isEmpty() ? "" : ": " + error));
  }

  @Override
  public boolean usable() {
    return connection.getStatus() == Connection.Status.CONNECTED;
  }

  @Override
  public void close() throws InterruptedException {
    connection.close();
  }
}

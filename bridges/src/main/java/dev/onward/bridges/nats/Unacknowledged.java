package dev.onward.bridges.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Endpoint;
import io.nats.client.Connection;
import io.nats.client.Message;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a consumer gave to a connection that is gone. JetStream would send these again only after
 * their wait has run out, behind newer messages, so they are read from the stream first. They come
 * as JSON, which also gets past a header that the client cannot parse.
 */
final class Unacknowledged {
  private static final int NO_MESSAGE = 10037;

  private final Connection connection;
  private final ConsumerInfo consumer;
  private final long last;
  private long next;

  Unacknowledged(Connection connection, ConsumerInfo consumer)
      throws IOException, InterruptedException {
    this.connection = connection;
    this.consumer = consumer;
    last = consumer.getNumAckPending() == 0 ? 0 : consumer.getDelivered().getStreamSequence();
    next = findFirstSequence();
  }

  /** Until the first acknowledgement, the ack floor can be below the deliver policy's start. */
  private long findFirstSequence() throws IOException, InterruptedException {
    ConsumerConfiguration config = consumer.getConsumerConfiguration();
    long low = Math.max(consumer.getAckFloor().getStreamSequence() + 1, config.getStartSequence());
    ZonedDateTime startTime =
        switch (config.getDeliverPolicy()) {
          case New -> consumer.getCreationTime();
          case ByStartTime -> config.getStartTime();
          default -> null;
        };
    if (startTime == null || consumer.getAckFloor().getConsumerSequence() > 0) {
      return low;
    }
    // Binary search for the first message that was stored at or after startTime.
    long high = last + 1;
    while (low < high) {
      long middle = (low + high) >>> 1;
      JsonNode stored = atOrAfter(middle);
      if (!stored.isMissingNode() && parseTime(stored).isBefore(startTime.toInstant())) {
        low = stored.path("seq").asLong() + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static Instant parseTime(JsonNode stored) {
    return OffsetDateTime.parse(stored.path("time").asString()).toInstant();
  }

  /** Gives the next batch of them, and returns whether there were any. */
  boolean fetch(Consumer<StreamMessage> sink) throws IOException, InterruptedException {
    int count = 0;
    long bytes = 0;
    while (next <= last && count < BrokerReader.BATCH && bytes < BrokerReader.BATCH_BYTES) {
      JsonNode stored = atOrAfter(next);
      long sequence = stored.path("seq").asLong(last + 1);
      next = sequence + 1;
      if (sequence <= last) {
        byte[] body = bytes(stored, "data");
        sink.accept(message(stored, sequence, body));
        count++;
        bytes += body.length;
      }
    }
    return count > 0;
  }

  /** A missing node if there is none. */
  private JsonNode atOrAfter(long sequence) throws IOException, InterruptedException {
    String filter = consumer.getConsumerConfiguration().getFilterSubject();
    Message answer =
        connection.request(
            "$JS.API.STREAM.MSG.GET." + consumer.getStreamName(),
            JsonMapper.shared()
                .writeValueAsBytes(
                    Map.of("seq", sequence, "next_by_subj", filter == null ? ">" : filter)),
            Endpoint.TIMEOUT);
    if (answer == null) {
      throw new IOException("JetStream did not give a message; allow $JS.API.STREAM.MSG.GET");
    }
    JsonNode json = JsonMapper.shared().readTree(answer.getData());
    if (json.has("error") && json.at("/error/err_code").asInt(0) != NO_MESSAGE) {
      throw new IOException("JetStream: " + json.at("/error/description").asString());
    }
    return json.path("message");
  }

  private StreamMessage message(JsonNode stored, long sequence, byte[] body) {
    List<Map.Entry<String, List<String>>> headers =
        new String(bytes(stored, "hdrs"), UTF_8)
            .lines()
            .skip(1)
            .map(line -> line.split(":", 2))
            .filter(parts -> parts.length == 2)
            .map(parts -> Map.entry(parts[0], List.of(parts[1].strip())))
            .toList();
    // The server finds a pending message by the stream's sequence number alone.
    String receipt =
        "$JS.ACK.%s.%s.1.%s.0.0.0"
            .formatted(consumer.getStreamName(), consumer.getName(), sequence);
    return new StreamMessage(
        stored.path("subject").asString(), body, headers, sequence, parseTime(stored), receipt);
  }

  private static byte[] bytes(JsonNode stored, String field) {
    return Base64.getDecoder().decode(stored.path(field).asString(""));
  }
}

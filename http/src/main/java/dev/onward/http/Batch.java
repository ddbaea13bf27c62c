package dev.onward.http;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Published;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Messages ready to send, each with an idempotency key, so that sending them again is safe. */
final class Batch {
  private final ByteArrayOutputStream items = new ByteArrayOutputStream();
  private final List<Boolean> ownKeys = new ArrayList<>();

  /** The message, with a new idempotency key unless it has one. */
  static Message keyed(Message message) {
    return message.idempotencyKey().isPresent()
        ? message
        : message.idempotencyKey(UUID.randomUUID().toString());
  }

  void add(Message message) {
    append(JsonMapper.shared().writeValueAsBytes(keyed(message).toJson()));
    ownKeys.add(message.idempotencyKey().isPresent());
  }

  void addAll(Batch other) {
    append(other.items.toByteArray());
    ownKeys.addAll(other.ownKeys);
  }

  int count() {
    return ownKeys.size();
  }

  int bytes() {
    return items.size();
  }

  /** Publishes all of it or none, with the call that is given. */
  List<Published> publish(ServerCalls server, Function<Request, Response> call) {
    byte[] array =
        ByteBuffer.allocate(bytes() + 2)
            .put((byte) '[')
            .put(items.toByteArray())
            .put((byte) ']')
            .array();
    Response response =
        call.apply(server.request("POST", "/v1/messages", ServerCalls.JSON, array, true));
    List<JsonNode> answers = server.items(response);
    if (answers.size() != count()) {
      throw server.notOnward(response);
    }
    List<Published> published = new ArrayList<>(count());
    for (JsonNode answer : answers) {
      // A key that was made here can only have been seen in an earlier try of this same call.
      boolean duplicate =
          ownKeys.get(published.size()) && answer.path("duplicate").asBoolean(false);
      published.add(new Published(answer.path("id").asString(), duplicate));
    }
    return published;
  }

  /** Whether a failure of {@link #publish} may be the fault of one message. */
  static boolean blamesAMessage(RuntimeException failure) {
    return failure instanceof InvalidException
        || failure instanceof ConflictException
        || (failure instanceof RefusedException refused && refused.status() == 403);
  }

  private void append(byte[] json) {
    if (items.size() > 0) {
      items.write(',');
    }
    items.writeBytes(json);
  }
}

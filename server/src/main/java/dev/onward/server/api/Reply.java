package dev.onward.server.api;

import dev.onward.Page;
import dev.onward.StoredMessage;
import io.vertx.core.buffer.Buffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An answer that is ready to send.
 *
 * @param status its status code
 * @param contentType null if it has no body
 * @param headers its other headers
 * @param body its body
 */
record Reply(int status, @Nullable String contentType, Map<String, String> headers, Buffer body) {
  static final String JSON = "application/json";
  static final Reply NO_CONTENT = new Reply(204, null, Map.of(), Buffer.buffer(0));

  /** For an answer that holds a secret. */
  static final Map<String, String> NO_STORE = Map.of("Cache-Control", "no-store");

  /** Stands for an answer that the route wrote itself. */
  static final Reply STREAMED = new Reply(0, null, Map.of(), Buffer.buffer(0));

  /** Users' bytes may be HTML, which must not run in the console's origin. */
  private static final Map<String, String> NEVER_A_PAGE =
      Map.of(
          "Content-Disposition", "attachment",
          "Content-Security-Policy", "sandbox; default-src 'none'",
          "X-Content-Type-Options", "nosniff");

  static Reply of(int status, String contentType, byte[] body) {
    return new Reply(status, contentType, Map.of(), Buffer.buffer(body));
  }

  static Reply json(int status, JsonNode json) {
    return of(status, JSON, Json.bytes(json));
  }

  static Reply ok(JsonNode json) {
    return json(200, json);
  }

  static <T> Reply page(Page<T> page, Function<T, JsonNode> view) {
    return ok(Json.items(page.items(), view).put("next", page.next()));
  }

  /** A stored message's bytes, under its own content type and content encoding. */
  static Reply body(StoredMessage message) {
    String type = message.contentType().orElse("application/octet-stream");
    Reply reply = of(200, type, message.body()).with(NEVER_A_PAGE);
    String encoding = message.headers().get(MessageHeaders.CONTENT_ENCODING);
    // Message headers may hold characters that an HTTP header cannot.
    return encoding != null && encoding.matches("[\\w.+-][\\w.+, -]*")
        ? reply.with(Map.of(MessageHeaders.CONTENT_ENCODING, encoding))
        : reply;
  }

  Reply with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(headers);
    all.putAll(more);
    return new Reply(status, contentType, all, body);
  }
}

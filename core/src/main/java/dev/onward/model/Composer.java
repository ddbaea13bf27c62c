package dev.onward.model;

import static java.util.Objects.requireNonNull;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.TooLargeException;
import dev.onward.Topics;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Makes the entries that are stored: users' messages once checked, and the engine's own. */
public final class Composer {
  private static final String JSON = "application/json";

  private final Ids ids;
  private final ObjectMapper mapper;
  private final int maxBody;
  private final TextEncoding encoding;

  public Composer(Ids ids, ObjectMapper mapper, int maxBody, TextEncoding encoding) {
    this.ids = ids;
    this.encoding = encoding;
    this.mapper = mapper;
    this.maxBody = maxBody;
  }

  public int maxBody() {
    return maxBody;
  }

  public ObjectMapper mapper() {
    return mapper;
  }

  public UUID nextId(long now) {
    return ids.next(now);
  }

  /** Checks a user's message against the limits, and fixes its id. */
  public Entry accept(Message message, long now) {
    return check(Entry.of(message.encoded(mapper), ids, now));
  }

  public Entry check(Entry entry) {
    String replyTo = entry.reply().to();
    if (Topics.isSystem(entry.topic())
        || (replyTo != null && Topics.isSystem(replyTo) && !replyTo.equals(Topics.REPLY))) {
      throw new InvalidException(
          "topics that start with \"onward.\" are Onward's own; choose another");
    }
    checkSize(entry.size());
    encoding.checkStorable("topic", entry.topic());
    encoding.checkStorable("key", entry.orderingKey());
    encoding.checkStorable("replyTo", replyTo);
    return entry;
  }

  public void checkSize(int size) {
    if (size > maxBody) {
      throw new TooLargeException(
          "the body is "
              + size
              + " bytes, over the limit of "
              + maxBody
              + "; send a reference to it, or raise the limit");
    }
  }

  /** Keeps what can be kept of a message that could not be accepted. */
  public Entry salvage(String topic, byte[] body, Message rest, long now) {
    Entry entry = Entry.of(rest, ids, now);
    return entry.withContent(Errors.summary(topic), body, entry.type(), entry.headers());
  }

  /** The outcome with the value of its reply, if any, written as JSON. */
  public Outcome encodeReply(Outcome outcome) {
    return outcome
        .reply()
        .map(reply -> outcome.reply(reply.encoded(mapper).body(), reply.contentType().orElse(null)))
        .orElse(outcome);
  }

  /** The reply that a delivered message asked this subscription for, if it did. */
  public Optional<Entry> reply(Entry request, String subscription, Outcome outcome, long now) {
    if (!wantsReply(request, subscription)) {
      return Optional.empty();
    }
    try {
      Message content = outcome.reply().orElseGet(() -> Message.to(Topics.REPLY)).encoded(mapper);
      byte[] body = content.body();
      if (body.length > maxBody) {
        throw new TooLargeException("the response is over the limit of " + maxBody + " bytes");
      }
      return Optional.of(answer(request, body, content.contentType().orElse(null), false, now));
    } catch (InvalidException e) {
      return failure(
          request, subscription, "invalid", "it was delivered, but " + e.getMessage(), now);
    }
  }

  /** The reply that says that a message will not be delivered, if it asked for one. */
  public Optional<Entry> failure(
      Entry request, String subscription, String reason, String error, long now) {
    if (!wantsReply(request, subscription)) {
      return Optional.empty();
    }
    ObjectNode body =
        object()
            .put("subscription", subscription)
            .put("reason", reason)
            .put("error", Errors.summary(error));
    return Optional.of(answer(request, bytes(body), JSON, true, now));
  }

  /** A message on a system topic. */
  public Entry event(String topic, @Nullable String subscription, ObjectNode details, long now) {
    ObjectNode body =
        object().put("subscription", subscription).put("at", Instant.ofEpochMilli(now).toString());
    Message message = Message.to(topic).contentType(JSON).bytes(bytes(body.setAll(details)));
    return Entry.of(
        subscription == null ? message : message.header("subscription", subscription), ids, now);
  }

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static byte[] bytes(JsonNode json) {
    return JsonMapper.shared().writeValueAsBytes(json);
  }

  private static boolean wantsReply(Entry request, String subscription) {
    String from = request.reply().from();
    return request.reply().to() != null && (from == null || from.equals(subscription));
  }

  private Entry answer(
      Entry request, byte[] body, @Nullable String type, boolean failed, long now) {
    return new Entry(
        ids.next(now),
        requireNonNull(request.reply().to()),
        body,
        type,
        selectReplyHeaders(request),
        request.orderingKey(),
        now,
        now,
        0,
        new Reply(null, null, request.reply().group(), request.uuid(), failed),
        Routing.NONE);
  }

  /** A reply has its request's headers, but not the one that describes the request's body. */
  private static Map<String, String> selectReplyHeaders(Entry request) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(request.headers());
    headers.remove("Content-Encoding");
    return Collections.unmodifiableMap(headers);
  }
}

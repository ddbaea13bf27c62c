package dev.onward.server.api;

import dev.onward.Durations;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Topics;
import dev.onward.http.OnwardHeaders;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what the headers of a publish say about its message. */
final class MessageHeaders {
  /** On a request, and among a message's own headers, the content coding of the body. */
  static final String CONTENT_ENCODING = "Content-Encoding";

  private static final String OURS = "Onward-";
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\"\\\\])");
  private static final Map<String, BiFunction<Message, String, Message>> SETTERS = setters();

  /** A push carries these, and one server may push to another's publish call. */
  private static final List<String> PUSHED =
      List.of(
          OnwardHeaders.TOPIC,
          OnwardHeaders.MESSAGE_ID,
          OnwardHeaders.ATTEMPT,
          OnwardHeaders.CALLBACK,
          OnwardHeaders.CORRELATION_ID,
          OnwardHeaders.REPLY_STATUS);

  private MessageHeaders() {}

  private static Map<String, BiFunction<Message, String, Message>> setters() {
    Map<String, BiFunction<Message, String, Message>> all =
        new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.put(
        OnwardHeaders.IDEMPOTENCY_KEY,
        (message, text) ->
            message.idempotencyKey(
                Limits.name(OnwardHeaders.IDEMPOTENCY_KEY, idempotencyKey(text))));
    all.put(OnwardHeaders.KEY, (message, text) -> message.key(name(OnwardHeaders.KEY, text)));
    all.put(
        OnwardHeaders.DELAY,
        (message, text) -> message.delay(Durations.parse(OnwardHeaders.DELAY, text)));
    all.put(
        OnwardHeaders.DELIVER_AT,
        (message, text) -> message.deliverAt(Durations.parseTime(OnwardHeaders.DELIVER_AT, text)));
    all.put(
        OnwardHeaders.TTL,
        (message, text) -> message.ttl(Durations.parse(OnwardHeaders.TTL, text)));
    all.put(
        OnwardHeaders.REPLY_TO,
        (message, text) ->
            message.replyTo(
                Topics.check(OnwardHeaders.REPLY_TO, name(OnwardHeaders.REPLY_TO, text))));
    return all;
  }

  /** The message with the content type, keys, times and own headers that the request gives. */
  static Message read(Message start, MultiMap headers) {
    String type = contentType(headers);
    return options(type == null ? start : start.contentType(type), headers);
  }

  /** As {@link #read}, without the content type. */
  static Message options(Message start, MultiMap headers) {
    Message message = start;
    boolean hasOwn = false;
    for (Map.Entry<String, String> header : headers) {
      String name = header.getKey();
      if (startsWith(name, OnwardHeaders.HEADER_PREFIX) || isTrace(name)) {
        hasOwn = true;
      } else if (startsWith(name, OURS) || name.equalsIgnoreCase(OnwardHeaders.IDEMPOTENCY_KEY)) {
        message = option(message, name, single(headers, name));
      }
    }
    return withContentEncoding(hasOwn ? message.headers(own(headers)) : message, headers);
  }

  /** The request's content codings other than {@code identity}, or null if there are none. */
  static @Nullable String getContentEncoding(MultiMap headers) {
    if (!headers.contains(CONTENT_ENCODING)) {
      return null;
    }
    String codings =
        headers.getAll(CONTENT_ENCODING).stream()
            .flatMap(value -> Stream.of(value.split(",", -1)))
            .map(String::strip)
            .filter(coding -> !coding.isEmpty() && !coding.equalsIgnoreCase("identity"))
            .collect(Collectors.joining(", "));
    return codings.isEmpty() ? null : codings;
  }

  /** Refuses an encoded body on a call that parses it, or cannot store its encoding. */
  static void refuseContentEncoding(MultiMap headers) {
    if (getContentEncoding(headers) != null) {
      throw new Problem(
          415, "this call does not accept a Content-Encoding; send the body uncompressed");
    }
  }

  private static Message withContentEncoding(Message message, MultiMap headers) {
    String encoding = getContentEncoding(headers);
    if (encoding == null) {
      return message;
    }
    String ownEncoding = message.headers().get(CONTENT_ENCODING);
    if (ownEncoding != null && !ownEncoding.equalsIgnoreCase(encoding)) {
      throw new InvalidException(
          "Content-Encoding and Onward-Header-Content-Encoding differ; keep one");
    }
    return ownEncoding == null ? message.header(CONTENT_ENCODING, encoding) : message;
  }

  /** Refuses the headers of one message on a call that has many, where they would do nothing. */
  static void refuseOptions(MultiMap headers) {
    for (String name : headers.names()) {
      if (SETTERS.containsKey(name) || startsWith(name, OnwardHeaders.HEADER_PREFIX)) {
        throw new InvalidException(
            "header "
                + Limits.quote(name)
                + " is for a single message; set it in each item instead");
      }
    }
  }

  /** The decoded value of Onward-Producer, or null if the request has none. */
  static @Nullable String getProducerName(MultiMap headers) {
    return headers.contains(OnwardHeaders.PRODUCER)
        ? name(OnwardHeaders.PRODUCER, single(headers, OnwardHeaders.PRODUCER))
        : null;
  }

  /** Refuses Onward-Producer on a call that would not retain its idempotency keys. */
  static void refuseProducer(MultiMap headers) {
    if (headers.contains(OnwardHeaders.PRODUCER)) {
      throw new InvalidException(
          OnwardHeaders.PRODUCER + " is not supported on requests and groups; remove it");
    }
  }

  /** The message's own headers, and its trace context. */
  static Map<String, String> own(MultiMap headers) {
    Map<String, String> own =
        readPrefixed(headers, OnwardHeaders.HEADER_PREFIX, UnaryOperator.identity());
    for (String name : List.of(OnwardHeaders.TRACEPARENT, OnwardHeaders.TRACESTATE)) {
      if (headers.contains(name)) {
        own.putIfAbsent(name, String.join(",", headers.getAll(name)));
      }
    }
    return own;
  }

  /**
   * The percent-decoded values of the headers whose names start with {@code prefix}, by the rest of
   * each name. Names keep their letter case, and match without it.
   *
   * @param unquote is applied to each value before it is percent-decoded
   */
  static Map<String, String> readPrefixed(
      MultiMap headers, String prefix, UnaryOperator<String> unquote) {
    Map<String, String> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, String> header : headers) {
      String name = header.getKey();
      if (startsWith(name, prefix)) {
        String value = OnwardHeaders.decode(name, unquote.apply(header.getValue()));
        if (found.put(name.substring(prefix.length()), value) != null) {
          throw givenTwice(name);
        }
      }
    }
    return found;
  }

  static @Nullable String contentType(MultiMap headers) {
    String type = headers.get(HttpHeaders.CONTENT_TYPE);
    return type == null || type.isEmpty() ? null : Limits.name("Content-Type", type);
  }

  static boolean isTrace(String name) {
    return name.equalsIgnoreCase(OnwardHeaders.TRACEPARENT)
        || name.equalsIgnoreCase(OnwardHeaders.TRACESTATE);
  }

  private static Message option(Message message, String name, String value) {
    BiFunction<Message, String, Message> setter = SETTERS.get(name);
    if (setter != null) {
      return setter.apply(message, value);
    }
    if (name.equalsIgnoreCase(OnwardHeaders.PRODUCER)
        || PUSHED.stream().anyMatch(name::equalsIgnoreCase)) {
      return message;
    }
    throw new InvalidException(
        "unknown header "
            + Limits.quote(name)
            + "; use "
            + String.join(", ", SETTERS.keySet())
            + ", Onward-Producer or Onward-Header-NAME");
  }

  /** Quoted, it is a structured field's string, in which a percent sign is itself. */
  private static String idempotencyKey(String text) {
    if (text.length() < 2 || !text.startsWith("\"") || !text.endsWith("\"")) {
      return OnwardHeaders.decode(OnwardHeaders.IDEMPOTENCY_KEY, text);
    }
    String inside = ESCAPE.matcher(text.substring(1, text.length() - 1)).replaceAll("$1");
    return OnwardHeaders.decode(OnwardHeaders.IDEMPOTENCY_KEY, inside.replace("%", "%25"));
  }

  private static String name(String header, String text) {
    return Limits.name(header, OnwardHeaders.decode(header, text));
  }

  private static String single(MultiMap headers, String name) {
    List<String> values = headers.getAll(name);
    if (values.size() > 1) {
      throw givenTwice(name);
    }
    return values.get(0);
  }

  private static InvalidException givenTwice(String name) {
    return new InvalidException("header " + Limits.quote(name) + " is given twice; keep one");
  }

  private static boolean startsWith(String name, String prefix) {
    return name.regionMatches(true, 0, prefix, 0, prefix.length());
  }
}

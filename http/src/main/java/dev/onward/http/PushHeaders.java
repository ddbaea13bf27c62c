package dev.onward.http;

import dev.onward.Delivery;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the headers of one target's pushes. For one thread at a time. */
final class PushHeaders {
  private static final Pattern ATTRIBUTE =
      Pattern.compile("(?i)ce-(?!datacontenttype$|data$)[a-z0-9]+");

  // Names in this form are hashed and encoded once, not for each request.
  private static final CharSequence ID = AsciiString.cached(OnwardHeaders.WEBHOOK_ID);
  private static final CharSequence TIMESTAMP = AsciiString.cached(OnwardHeaders.WEBHOOK_TIMESTAMP);
  private static final CharSequence SIGNATURE = AsciiString.cached(OnwardHeaders.WEBHOOK_SIGNATURE);
  private static final CharSequence IDEMPOTENCY_KEY =
      AsciiString.cached(OnwardHeaders.IDEMPOTENCY_KEY);
  private static final CharSequence TOPIC = AsciiString.cached(OnwardHeaders.TOPIC);
  private static final CharSequence ATTEMPT = AsciiString.cached(OnwardHeaders.ATTEMPT);
  private static final CharSequence MESSAGE_ID = AsciiString.cached(OnwardHeaders.MESSAGE_ID);
  private static final String CONTENT_ENCODING = "Content-Encoding";

  private final HttpSettings settings;
  private final Signer signer;
  private final @Nullable Supplier<String> publicUrl;

  /** Pushes name a callback if there is a public URL. */
  PushHeaders(HttpSettings settings, @Nullable Supplier<String> publicUrl)
      throws GeneralSecurityException {
    this.settings = settings;
    this.signer = new Signer(settings.secrets());
    this.publicUrl = publicUrl;
  }

  HttpHeaders of(Delivery delivery, byte[] body, Instant now) {
    HttpHeaders headers = new DefaultHttpHeaders();
    // Receivers deduplicate by webhook-id, so it must change whenever the idempotency key does.
    String id = delivery.idempotencyKey();
    headers
        .add(MESSAGE_ID, delivery.id())
        .add(ID, id)
        .add(TIMESTAMP, Long.toString(now.getEpochSecond()))
        .add(SIGNATURE, signer.sign(id, now, body))
        .add(IDEMPOTENCY_KEY, '"' + id + '"')
        .add(TOPIC, OnwardHeaders.encode(delivery.topic()))
        .add(ATTEMPT, Integer.toString(delivery.attempt()));
    delivery
        .contentType()
        .ifPresent(type -> headers.add("Content-Type", OnwardHeaders.mediaType(type)));
    delivery.key().ifPresent(key -> headers.add(OnwardHeaders.KEY, OnwardHeaders.encode(key)));
    delivery
        .correlationId()
        .ifPresent(request ->
            headers
                .add(OnwardHeaders.CORRELATION_ID, request)
                .add(OnwardHeaders.REPLY_STATUS, delivery.failedReply() ? "failed" : "ok"));
    if (publicUrl != null) {
      headers.add(
          OnwardHeaders.CALLBACK, Url.join(publicUrl.get(), "/v1/callbacks/" + delivery.receipt()));
    }
    if (settings.cloudEvents()) {
      cloudEvent(delivery, headers);
    } else {
      delivery.headers().forEach((name, value) -> OnwardHeaders.write(name, value, headers::add));
    }
    addContentEncoding(delivery, headers);
    settings.headers().forEach(headers::set);
    return headers;
  }

  private static void addContentEncoding(Delivery delivery, HttpHeaders headers) {
    String value = delivery.headers().get(CONTENT_ENCODING);
    if (value != null) {
      List<String> codings = ContentCodings.parse(List.of(value));
      if (!codings.isEmpty()) {
        headers.add(CONTENT_ENCODING, String.join(", ", codings));
      }
    }
  }

  /** The binary content mode, which leaves the body as it is. */
  private static void cloudEvent(Delivery delivery, HttpHeaders headers) {
    Map<String, String> attributes = new LinkedHashMap<>();
    delivery
        .headers()
        .forEach((name, value) -> {
          // A reply has its request's headers, but is another event.
          if (delivery.correlationId().isEmpty() && ATTRIBUTE.matcher(name).matches()) {
            attributes.put(name.toLowerCase(Locale.ROOT), value);
          } else {
            OnwardHeaders.write(name, value, headers::add);
          }
        });
    if (attributes.putIfAbsent("ce-id", delivery.idempotencyKey()) == null) {
      attributes.putIfAbsent("ce-time", delivery.publishedAt().toString());
    }
    if (!delivery.idempotencyKey().equals(delivery.id())) {
      // It was edited or given a new key, and a receiver must not take it for a repeat.
      attributes.put("ce-id", delivery.idempotencyKey());
    }
    attributes.putIfAbsent("ce-source", "/onward");
    attributes.putIfAbsent("ce-type", delivery.topic());
    attributes.put("ce-specversion", "1.0");
    delivery.key().ifPresent(key -> attributes.putIfAbsent("ce-partitionkey", key));
    attributes.forEach((name, value) -> headers.add(name, OnwardHeaders.encode(value)));
  }
}

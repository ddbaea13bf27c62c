package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;

/** An HTTP response. */
public final class Response {
  private final int status;
  private final HttpHeaders headers;
  private final byte[] body;
  private final @Nullable String decodingError;

  Response(int status, HttpHeaders headers, byte[] body, @Nullable String decodingError) {
    this.status = status;
    this.headers = headers;
    this.body = body;
    this.decodingError = decodingError;
  }

  /** The status code. */
  public int status() {
    return status;
  }

  /** A header's first value, by its name in any letter case. */
  public Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name));
  }

  /** The body's media type. */
  public Optional<String> contentType() {
    return header("Content-Type");
  }

  /** The decompressed body itself, not a copy. */
  public byte[] body() {
    return body;
  }

  /** The body read as UTF-8. */
  public String text() {
    return new String(body, UTF_8);
  }

  /** The body read as JSON, or a missing node if it is empty or something else. */
  public JsonNode json() {
    try {
      return JsonMapper.shared().readTree(body);
    } catch (JacksonException e) {
      return JsonNodeFactory.instance.missingNode();
    }
  }

  boolean succeeded() {
    return status / 100 == 2;
  }

  boolean unavailable() {
    return status == 429 || status == 502 || status == 503 || status == 504;
  }

  /** Why the body could not be decompressed, in which case {@link #body} is empty. */
  Optional<String> getDecodingError() {
    return Optional.ofNullable(decodingError);
  }

  /** The delay that a failure of any status asks for. */
  Optional<Duration> retryAfter(Instant now) {
    return succeeded()
        ? Optional.empty()
        : header("Retry-After").flatMap(value -> RetryAfter.parseDelay(value, now));
  }
}

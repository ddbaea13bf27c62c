package dev.onward.server.api;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.NotFoundException;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** A refusal, and its RFC 9457 answer. */
final class Problem extends RuntimeException {
  static final String MEDIA_TYPE = "application/problem+json";

  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  private final int status;

  Problem(int status, @Nullable String detail) {
    super(detail, null, false, false);
    this.status = status;
  }

  static Problem overloaded() {
    return new Problem(503, "the server has more work than it can take now; try again shortly");
  }

  /** What the client is told of a failure. One that is not foreseen is logged, and not shown. */
  static Problem of(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof Problem problem) {
      return problem;
    } else if (cause instanceof TooLargeException) {
      return new Problem(413, cause.getMessage());
    } else if (cause instanceof InvalidException) {
      return new Problem(400, cause.getMessage());
    } else if (cause instanceof NotFoundException) {
      return new Problem(404, cause.getMessage());
    } else if (cause instanceof ConflictException) {
      return new Problem(409, cause.getMessage());
    } else if (cause instanceof UnavailableException) {
      return new Problem(503, cause.getMessage());
    } else if (cause instanceof CancellationException) {
      return new Problem(503, "the call was given up; try again");
    }
    LOG.error("A request failed", cause);
    return new Problem(500, "the server failed; its log has the cause");
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  ObjectNode toJson() {
    return Json.object()
        .put("type", "about:blank")
        .put("title", HttpResponseStatus.valueOf(status).reasonPhrase())
        .put("status", status)
        .put("detail", getMessage());
  }

  Reply toReply() {
    return toReply(toJson());
  }

  /** The answer, with a body that extends {@link #toJson}. */
  Reply toReply(ObjectNode json) {
    Map<String, String> headers =
        switch (status) {
          case 401 -> Map.of("WWW-Authenticate", "Bearer");
          case 503 -> Map.of("Retry-After", "1");
          default -> Map.of();
        };
    return Reply.of(status, MEDIA_TYPE, Json.bytes(json)).with(headers);
  }
}

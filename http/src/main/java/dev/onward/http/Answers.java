package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.UnavailableException;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Turns an endpoint's response into an outcome. */
final class Answers {
  /** How much of a response is kept with its attempt. */
  static final int DETAIL_BYTES = 1_000;

  private final boolean deferOn202;
  private final Redactor redactor;

  Answers(HttpSettings settings) {
    deferOn202 = settings.deferOn202();
    // The credential in "Bearer abc" follows the scheme.
    redactor =
        new Redactor(
            settings.route(),
            settings.headers().values().stream()
                .map(value -> value.substring(value.indexOf(' ') + 1))
                .toList());
  }

  /** The outcome of an attempt that got no response. */
  Outcome classifyFailure(Throwable failure, Endpoint endpoint) {
    return switch (failure) {
      case RetryAfterException delayed -> delayed.toOutcome();
      case UnavailableException _ -> Outcome.unavailable(String.valueOf(failure.getMessage()));
      default -> Outcome.unavailable(endpoint.describe(failure));
    };
  }

  /** The token is the access token that was sent, if any. */
  Outcome outcome(
      Response response, boolean wantsReply, @Nullable String token, InstantSource clock) {
    int status = response.status();
    String start = response.getDecodingError().orElse(start(response.body(), token));
    if (status == 202 && deferOn202) {
      return Outcome.of(Outcome.Kind.DEFERRED, start).status(status);
    }
    if (response.succeeded() && !(wantsReply && response.getDecodingError().isPresent())) {
      Outcome done = Outcome.of(Outcome.Kind.DONE, start).status(status);
      return wantsReply ? done.reply(response.body(), storable(response)) : done;
    }
    String error =
        "HTTP "
            + status
            + (status / 100 == 3
                ? " (redirects are not followed; set target.url to the new address)"
                : "")
            + (start == null ? "" : ": " + start);
    Outcome failure =
        (response.unavailable() ? Outcome.unavailable(error) : Outcome.retry(error)).status(status);
    return response.retryAfter(clock.instant()).map(failure::after).orElse(failure);
  }

  /** The start of a body, without the credentials that an endpoint may echo. */
  private @Nullable String start(byte[] body, @Nullable String token) {
    if (body.length == 0) {
      return null;
    }
    String text = new String(body, 0, Math.min(body.length, HttpSender.KEPT_BYTES), UTF_8);
    text = redactor.redact(token == null ? text : text.replace(token, Credentials.MASK)).strip();
    return text.substring(0, Math.min(text.length(), DETAIL_BYTES));
  }

  /** A media type that a message cannot have must not turn a success into a failure. */
  private static @Nullable String storable(Response response) {
    return response
        .contentType()
        .map(type -> OnwardHeaders.mediaType(type.replace('\t', ' ')))
        .filter(type -> !type.isEmpty() && type.length() <= Limits.NAME_BYTES)
        .orElse(null);
  }
}

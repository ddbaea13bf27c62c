package dev.onward.model;

import dev.onward.Outcome;
import java.time.Duration;

/** The stored form of an outcome that a consumer gave. Its reply must already be encoded. */
final class OutcomeCodec {
  private OutcomeCodec() {}

  static void write(Encoder out, Outcome outcome) {
    out.text(outcome.kind().name())
        .text(outcome.detail().map(Errors::clean).orElse(null))
        .number(outcome.status().orElse(0))
        .number(outcome.after().map(Duration::toMillis).orElse(-1L))
        .flag(outcome.reply().isPresent());
    outcome
        .reply()
        .ifPresent(reply -> out.bytes(reply.body()).text(reply.contentType().orElse(null)));
  }

  static Outcome read(Decoder in) {
    Outcome outcome =
        Outcome.of(Outcome.Kind.valueOf(in.text()), in.optionalText()).status(in.integer());
    long afterMillis = in.number();
    outcome = afterMillis < 0 ? outcome : outcome.after(Duration.ofMillis(afterMillis));
    return in.flag() ? outcome.reply(in.bytes(), in.optionalText()) : outcome;
  }
}

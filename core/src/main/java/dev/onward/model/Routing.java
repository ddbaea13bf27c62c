package dev.onward.model;

import java.util.List;

/**
 * How a stored message departs from ordinary routing.
 *
 * @param taken the in-memory and inline subscriptions that already have it
 * @param only for a copy, the one subscription that it is for; otherwise 0
 * @param keySuffix what its idempotency key gains, after an edit or on request
 */
public record Routing(List<String> taken, long only, String keySuffix) {
  public static final Routing NONE = new Routing(List.of(), 0, "");

  void write(Encoder out) {
    out.texts(taken).number(only).text(keySuffix);
  }

  static Routing read(Decoder in) {
    return new Routing(in.texts(), in.number(), in.text());
  }
}

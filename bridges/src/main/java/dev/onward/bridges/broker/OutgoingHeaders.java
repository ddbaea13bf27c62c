package dev.onward.bridges.broker;

import dev.onward.Delivery;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A delivery's headers, from which a writer removes those that become properties of the broker's
 * message. Names match without case. A value that is invalid for its property stays a header.
 */
public final class OutgoingHeaders {
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** A copy of the delivery's headers. */
  public OutgoingHeaders(Delivery delivery) {
    headers.putAll(delivery.headers());
  }

  /** Removes and returns the header if its value is valid. */
  public Optional<String> removeIf(String name, Predicate<String> isValid) {
    return removeParsed(name, value -> isValid.test(value) ? value : null);
  }

  /** Removes and returns the parsed header, unless the parser returns null or throws. */
  public <T> Optional<T> removeParsed(String name, Function<String, @Nullable T> parser) {
    Optional<T> parsed;
    try {
      parsed = Optional.ofNullable(headers.get(name)).map(parser);
    } catch (RuntimeException invalidValue) {
      return Optional.empty();
    }
    parsed.ifPresent(_ -> headers.remove(name));
    return parsed;
  }

  Map<String, String> getRemaining() {
    return headers;
  }
}

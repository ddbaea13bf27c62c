package dev.onward.server.console.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names and values of a query or a form, in order. An empty value counts as none. */
public record Params(List<Map.Entry<String, String>> entries) {
  public static final Params NONE = new Params(List.of());
  private static final int MOST = 200;

  /** Reads {@code application/x-www-form-urlencoded} text. */
  public static Params parse(@Nullable String encoded) {
    String[] pairs = encoded == null ? new String[0] : encoded.split("&", MOST + 1);
    if (pairs.length > MOST) {
      throw new InvalidException("there are over " + MOST + " parameters; remove some");
    }
    Params params = NONE;
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      params = parts.length == 2 ? params.plus(decode(parts[0]), decode(parts[1])) : params;
    }
    return params;
  }

  /** Reads a part of a query, or gives an error for people. */
  public static String decode(String encoded) {
    try {
      return URLDecoder.decode(encoded, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new InvalidException("the address has a stray %; write it as %25");
    }
  }

  /** Writes text so that it can stand in a path or a query. */
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The first value of this name, or the empty text. */
  public String get(String name) {
    return find(name).orElse("");
  }

  public Optional<String> find(String name) {
    return entries.stream()
        .filter(e -> e.getKey().equals(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** The value without the white space around it, if any is left. */
  public Optional<String> trimmed(String name) {
    return find(name).map(String::strip).filter(text -> !text.isEmpty());
  }

  public boolean has(String name) {
    return find(name).isPresent();
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** The entries whose name came before. */
  public List<Map.Entry<String, String>> repeats() {
    Set<String> seen = new HashSet<>();
    return entries.stream().filter(entry -> !seen.add(entry.getKey())).toList();
  }

  public Params with(String name, @Nullable String value) {
    return without(name).plus(name, value);
  }

  public Params without(String name) {
    return new Params(entries.stream().filter(entry -> !entry.getKey().equals(name)).toList());
  }

  public Params without(Map.Entry<String, String> unwanted) {
    return new Params(entries.stream().filter(entry -> !entry.equals(unwanted)).toList());
  }

  /** The path with these as its query. */
  public String link(String path) {
    return entries.stream()
        .map(entry -> encode(entry.getKey()) + "=" + encode(entry.getValue()))
        .collect(Collectors.joining("&", isEmpty() ? path : path + "?", ""));
  }

  private Params plus(String name, @Nullable String value) {
    return value == null || value.isEmpty()
        ? this
        : new Params(Stream.concat(entries.stream(), Stream.of(Map.entry(name, value))).toList());
  }
}

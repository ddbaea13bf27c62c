package dev.onward.server.api;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.http.OnwardHeaders;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Reads a request's path and query. Text that is not UTF-8 is refused, never guessed at. */
final class Uris {
  private Uris() {}

  /** Whether the segments fit the route's path. */
  static boolean matches(String[] pattern, String[] segments) {
    if (pattern.length != segments.length) {
      return false;
    }
    for (int i = 0; i < pattern.length; i++) {
      if (!pattern[i].equals(segments[i]) && !pattern[i].startsWith("{")) {
        return false;
      }
    }
    return true;
  }

  static String decode(String field, String text) {
    try {
      return OnwardHeaders.decode(field, text);
    } catch (InvalidException e) {
      throw new InvalidException(
          Limits.quote(field) + " in the URL is not percent-encoded UTF-8; write a % sign as %25");
    }
  }

  /** The query's parameters, which must be among the known ones. */
  static ObjectNode query(@Nullable String query, List<String> known) {
    ObjectNode parameters = Json.object();
    if (query == null) {
      return parameters;
    }
    for (String pair : query.replace('+', ' ').split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] parts = pair.split("=", 2);
      String name = decode("the query", parts[0]);
      if (known.stream().noneMatch(k -> k.endsWith(".") ? name.startsWith(k) : name.equals(k))) {
        throw new InvalidException(
            "unknown parameter "
                + Limits.quote(name)
                + (known.isEmpty()
                    ? "; this call takes none"
                    : "; use " + String.join(", ", known)));
      }
      if (parameters.has(name)) {
        throw new InvalidException("parameter " + Limits.quote(name) + " is given twice; keep one");
      }
      parameters.put(name, parts.length == 1 ? "" : decode(name, parts[1]));
    }
    return parameters;
  }
}

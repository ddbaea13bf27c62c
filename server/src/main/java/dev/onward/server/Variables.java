package dev.onward.server;

import dev.onward.InvalidException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code ${NAME}} and {@code ${NAME:-default}} references of one configuration file. They are
 * hidden from the YAML parser, to which braces are syntax, and filled in after it has run, so that
 * no value can change the file's structure.
 */
final class Variables {
  private static final Pattern REFERENCE = Pattern.compile("(\\$?)\\$\\{([^{}\\r\\n\"']*)}");
  private static final Pattern HIDDEN = Pattern.compile("\uE000(\\d{1,7})\uE001");
  private static final Pattern PARTS = Pattern.compile("([A-Za-z_]\\w*)(?::-(.*))?");
  private static final int SHORTEST_SECRET = 6;

  private final Environment environment;
  private final List<String> references = new ArrayList<>();
  private final Map<String, String> used = new HashMap<>();

  Variables(Map<String, String> values) {
    this.environment = new Environment(values);
  }

  /** The file's text with a plain word in place of each reference. */
  String hide(String text) {
    if (text.indexOf('\uE000') >= 0) {
      throw new InvalidException("it holds the private character U+E000; remove it");
    }
    return REFERENCE
        .matcher(text)
        .replaceAll(found -> {
          references.add(found.group());
          return "\uE000" + (references.size() - 1) + "\uE001";
        });
  }

  /** A parsed name, with its references as they were written. */
  String restore(String parsed) {
    return replace(parsed, reference -> reference);
  }

  /** A parsed value, with its references filled in. */
  String fill(String parsed) {
    return replace(parsed, this::value);
  }

  /** An error without the values that were filled in, which may be secrets. */
  String redact(String error) {
    String clean = error;
    for (Map.Entry<String, String> variable : used.entrySet()) {
      String value = variable.getValue();
      String reference = "${" + variable.getKey() + "}";
      if (value.length() >= SHORTEST_SECRET) {
        // An error may quote just the start of a long value.
        String start = Pattern.quote(value.substring(0, SHORTEST_SECRET));
        clean =
            clean
                .replace(value, reference)
                .replaceAll(start + "[^\"]*\\.\\.\\.", Matcher.quoteReplacement(reference));
      }
    }
    return clean;
  }

  private String replace(String parsed, UnaryOperator<String> change) {
    return HIDDEN
        .matcher(parsed)
        .replaceAll(found -> {
          int index = Integer.parseInt(found.group(1));
          return Matcher.quoteReplacement(
              index < references.size() ? change.apply(references.get(index)) : found.group());
        });
  }

  private String value(String reference) {
    if (reference.startsWith("$$")) {
      return reference.substring(1);
    }
    Matcher parts = PARTS.matcher(reference.substring(2, reference.length() - 1).strip());
    if (!parts.matches()) {
      throw new InvalidException(
          "a variable is malformed; write ${NAME}, ${NAME:-default}, or $${...} for the text itself");
    }
    String name = parts.group(1);
    String value = environment.findValue(name).or(() -> environment.findFileValue(name)).orElse("");
    if (!value.isEmpty()) {
      used.put(name, value);
      return value;
    }
    if (parts.group(2) == null) {
      throw new InvalidException(
          "the variable "
              + name
              + " is not set or is empty; set it or "
              + name
              + "_FILE, or write ${"
              + name
              + ":-default}");
    }
    return parts.group(2);
  }
}

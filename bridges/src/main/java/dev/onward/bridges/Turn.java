package dev.onward.bridges;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Registry;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides which node runs a source. The turn is a numbered document that only one node can create.
 * A waiting node leaves a question, which the holder deletes; if the question stays, the holder is
 * gone. So a node that is alone writes nothing, and no two clocks are compared.
 */
final class Turn {
  /** A question must stand at this many looks in a row, so that an outage counts against nobody. */
  static final int LOOKS = 5;

  static final Duration BETWEEN_LOOKS = Duration.ofMillis(950);
  private static final Duration BETWEEN_QUESTIONS = Duration.ofSeconds(2);

  private final Registry turns;
  private final String prefix;
  private final String question;
  private final LongSupplier nanos;
  private long held;
  private @Nullable JsonNode unanswered;
  private long since;
  private int looks;

  Turn(Registry turns, String source, LongSupplier nanos) {
    this.turns = turns;
    this.nanos = nanos;
    String id = Intake.digest(source.getBytes(UTF_8));
    prefix = id + "-";
    question = id + "_asked";
    since = nanos.getAsLong() - BETWEEN_QUESTIONS.toNanos();
  }

  /** Whether this node has the turn now. Call it several times a second. */
  boolean take() {
    long latest = latest();
    if (held != 0 && held >= latest) {
      if (turns.all().containsKey(question)) {
        turns.delete(question);
      }
      return true;
    }
    held = 0;
    JsonNode turn = turns.all().get(prefix + latest);
    return (turn == null || turn.path("free").asBoolean() || holderIsSilent()) && claim(latest + 1);
  }

  /** Lets another node take over at once. */
  void release() {
    if (held != 0) {
      turns.put(prefix + held, JsonNodeFactory.instance.objectNode().put("free", true));
      held = 0;
    }
  }

  private boolean holderIsSilent() {
    JsonNode asked = turns.all().get(question);
    long now = nanos.getAsLong();
    if (asked == null) {
      if (now - since >= BETWEEN_QUESTIONS.toNanos()) {
        since = now;
        ObjectNode fresh = JsonNodeFactory.instance.objectNode();
        turns.putIfAbsent(question, fresh.put("id", UUID.randomUUID().toString()));
        unanswered = fresh;
        looks = 0;
      }
      return false;
    }
    if (!asked.equals(unanswered)) {
      unanswered = asked;
      since = now;
      looks = 0;
    }
    if (now - since < BETWEEN_LOOKS.toNanos()) {
      return false;
    }
    int before = looks;
    looks = 0;
    try {
      turns.refresh();
      if (!asked.equals(turns.all().get(question))) {
        return false;
      }
      // It takes a write to answer, so a store that only reads must fail the look too.
      if (turns.put(question, asked)) {
        return false; // It was answered meanwhile.
      }
    } finally {
      since = nanos.getAsLong();
    }
    looks = before + 1;
    return looks >= LOOKS;
  }

  private boolean claim(long number) {
    boolean made =
        turns.putIfAbsent(
            prefix + number, JsonNodeFactory.instance.objectNode().put("free", false));
    turns.refresh();
    if (!made || latest() != number) {
      return false;
    }
    held = number;
    names().stream().filter(name -> !name.equals(prefix + number)).forEach(turns::delete);
    turns.delete(question);
    return true;
  }

  private long latest() {
    return names().stream()
        .mapToLong(name -> Long.parseLong(name.substring(prefix.length())))
        .max()
        .orElse(0);
  }

  private List<String> names() {
    return List.copyOf(turns.all().subMap(prefix, prefix + ":").keySet());
  }
}

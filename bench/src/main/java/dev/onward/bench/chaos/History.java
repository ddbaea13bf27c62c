package dev.onward.bench.chaos;

import dev.onward.bench.chaos.Journal.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the publishers were told and what the handlers saw, and the promises checked against it. */
final class History {
  private final Set<Numbered> acknowledged = new HashSet<>();
  private final Set<Numbered> rolledBack = new HashSet<>();
  private final Seen plain = new Seen("plain");
  private final Seen ordered = new Seen("ordered");
  private final List<Numbered> damaged = new ArrayList<>();
  private long refusals;

  /** What one subscription has handled, in the order of first deliveries. */
  private static final class Seen {
    final String name;
    final Set<Numbered> messages = new LinkedHashSet<>();
    long repeats;

    Seen(String name) {
      this.name = name;
    }

    void add(Numbered message) {
      repeats += messages.add(message) ? 0 : 1;
    }
  }

  void add(Event event) {
    refusals += event.kind() == Journal.Kind.REFUSED ? 1 : 0;
    for (int i = 0; i < event.count(); i++) {
      Numbered message = new Numbered(event.stream(), event.first() + i);
      switch (event.kind()) {
        case ACKNOWLEDGED -> acknowledged.add(message);
        case ROLLED_BACK -> rolledBack.add(message);
        case DELIVERED -> plain.add(message);
        case DELIVERED_IN_ORDER -> ordered.add(message);
        case DAMAGED -> damaged.add(message);
        case REFUSED -> {}
      }
    }
  }

  long acknowledged() {
    return acknowledged.size();
  }

  long refusals() {
    return refusals;
  }

  String summary() {
    return String.format(
        Locale.ROOT,
        "%,d acknowledged, %,d rolled back, %,d publishes refused; plain: %,d delivered, %,d repeats;"
            + " ordered: %,d delivered, %,d repeats",
        acknowledged.size(),
        rolledBack.size(),
        refusals,
        plain.messages.size(),
        plain.repeats,
        ordered.messages.size(),
        ordered.repeats);
  }

  /** Each broken promise, once everything has drained. */
  List<String> violations(Bank.Books books) {
    Seen transfers = new Seen("transfers");
    books.transfers().forEach(transfers::add);
    List<String> found = new ArrayList<>();
    note(found, "damaged", damaged.stream());
    for (Seen seen : List.of(plain, ordered, transfers)) {
      note(
          found,
          seen.name + ": acknowledged and lost",
          acknowledged.stream()
              .filter(message -> !seen.equals(transfers) || message.isTransfer())
              .filter(message -> !seen.messages.contains(message)));
      note(
          found,
          seen.name + ": rolled back and delivered",
          rolledBack.stream().filter(seen.messages::contains));
      if (!seen.equals(plain)) {
        note(found, seen.name + ": out of order", overtaken(seen).stream());
      }
    }
    if (transfers.repeats > 0) {
      found.add("transfers: doubled: " + transfers.repeats);
    }
    long sum = transfers.messages.stream().mapToLong(Numbered::amount).sum();
    if (books.from() != -sum || books.to() != sum) {
      found.add("the balances are " + books.from() + " and " + books.to() + " after moving " + sum);
    }
    return found;
  }

  /** A publish that threw may commit later, so only an acknowledged one has a place to keep. */
  private List<Numbered> overtaken(Seen seen) {
    Map<String, Integer> highest = new HashMap<>();
    List<Numbered> late = new ArrayList<>();
    for (Numbered message : seen.messages) {
      if (highest.merge(message.key(), message.number(), Math::max) > message.number()
          && acknowledged.contains(message)) {
        late.add(message);
      }
    }
    return late;
  }

  private static void note(List<String> found, String what, Stream<Numbered> messages) {
    List<Numbered> all = messages.toList();
    if (!all.isEmpty()) {
      found.add(what + ": " + all.size() + ", such as " + all.subList(0, Math.min(3, all.size())));
    }
  }
}

package dev.onward.dispatch;

import dev.onward.Outcome;
import dev.onward.model.Entry;
import dev.onward.model.Rejection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What failed in one transaction, for the log. */
final class Tally {
  private static final int MAX_ERRORS = 16;

  final List<String> dropped = new ArrayList<>();

  /** A few distinct errors of the attempts that will be retried. */
  final Set<String> errors = new LinkedHashSet<>();

  int parked;
  String cause = "";

  void failed(Outcome outcome) {
    if (errors.size() < MAX_ERRORS) {
      errors.add(outcome.detail().orElse(""));
    }
  }

  void parked(Rejection rejection) {
    parked++;
    cause = rejection.cause();
  }

  void dropped(Entry entry) {
    dropped.add(entry.id());
  }
}

package dev.onward.append;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction appends.
 *
 * @param outboxRowLimit the most outbox rows to take; 0 leaves the outbox unread
 * @param closeGroups whether to publish the results of overdue groups
 * @param rejection if set, the outbox rows are parked with this error instead of appended
 */
public record AppendPlan(
    List<Submission> submissions,
    int outboxRowLimit,
    boolean closeGroups,
    @Nullable String rejection) {
  public static final int MAX_OUTBOX_ROWS = 4_000;
  public static final AppendPlan NONE = ofSubmissions(List.of());

  /** A publish with a key must not overtake a committed outbox row, so it reads the outbox too. */
  public static AppendPlan of(
      List<Submission> submissions, boolean readOutbox, boolean closeGroups) {
    boolean keyed = submissions.stream().anyMatch(submission -> submission.waitsForOutbox);
    return new AppendPlan(
        submissions, readOutbox || keyed ? MAX_OUTBOX_ROWS : 0, closeGroups, null);
  }

  public static AppendPlan ofSubmissions(List<Submission> submissions) {
    return new AppendPlan(submissions, 0, false, null);
  }

  public boolean isEmpty() {
    return submissions.isEmpty() && outboxRowLimit == 0 && !closeGroups;
  }
}

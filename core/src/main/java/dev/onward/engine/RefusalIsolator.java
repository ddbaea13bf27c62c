package dev.onward.engine;

import dev.onward.append.AppendPlan;
import dev.onward.append.OutboxReader;
import dev.onward.append.Submission;
import dev.onward.shared.Context;
import dev.onward.store.Database.ValueRefusedException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Splits an append that failed until the value that the database refuses stands alone. That publish
 * fails, or that outbox row is parked, and everything else commits. Other failures propagate.
 */
final class RefusalIsolator {
  private static final String GROUPS_PROBLEM = "groups";
  private static final long GROUPS_RETRY_MILLIS = 10_000;

  private final Context context;
  private final OutboxReader outbox;
  private final Consumer<AppendPlan> transaction;
  private long groupsRetryAt;

  /** {@code transaction} appends one plan and commits, or throws. */
  RefusalIsolator(Context context, OutboxReader outbox, Consumer<AppendPlan> transaction) {
    this.context = context;
    this.outbox = outbox;
    this.transaction = transaction;
  }

  /** Whether overdue groups may be closed now. After a refusal they are retried at intervals. */
  boolean mayCloseGroups() {
    return context.now() >= groupsRetryAt;
  }

  /** Submissions that are left unanswered must be queued again. */
  void appendInParts(AppendPlan plan) {
    if (plan.outboxRowLimit() > 0) {
      bisectOutbox(plan.outboxRowLimit());
    }
    if (plan.closeGroups()) {
      tryAppend(new AppendPlan(List.of(), 0, true, null))
          .ifPresent(refusal -> {
            groupsRetryAt = context.now() + GROUPS_RETRY_MILLIS;
            context
                .problems()
                .report(
                    GROUPS_PROBLEM,
                    "the result of an overdue group cannot be published: " + refusal.getMessage(),
                    refusal);
          });
    }
    if (!plan.submissions().isEmpty()) {
      bisectSubmissions(plan.submissions());
    }
  }

  /** Appends up to {@code rowLimit} outbox rows in order, and parks those that are refused. */
  private void bisectOutbox(int rowLimit) {
    ValueRefusedException refusal =
        tryAppend(new AppendPlan(List.of(), rowLimit, false, null)).orElse(null);
    if (refusal == null) {
      return;
    }
    // The count is 0 if the read itself was refused.
    int rowCount = outbox.getLastRowCount() == 0 ? rowLimit : outbox.getLastRowCount();
    if (rowCount > 1) {
      bisectOutbox(rowCount / 2);
      bisectOutbox(rowCount - rowCount / 2);

    } else {
      tryAppend(new AppendPlan(List.of(), 1, false, refusal.getMessage()))
          .ifPresent(outbox::skipLastRow);
    }
  }

  /** Returns false once a submission is postponed, since later ones must not overtake it. */
  private boolean bisectSubmissions(List<Submission> submissions) {
    ValueRefusedException refusal = tryAppend(AppendPlan.ofSubmissions(submissions)).orElse(null);
    if (refusal == null) {
      return submissions.stream().allMatch(submission -> submission.future.isDone());
    }
    if (submissions.size() == 1) {
      submissions.getFirst().future.completeExceptionally(refusal);
      return true;
    }
    int half = submissions.size() / 2;
    return bisectSubmissions(submissions.subList(0, half))
        && bisectSubmissions(submissions.subList(half, submissions.size()));
  }

  private Optional<ValueRefusedException> tryAppend(AppendPlan plan) {
    try {
      transaction.accept(plan);
      return Optional.empty();
    } catch (ValueRefusedException refusal) {
      return Optional.of(refusal);
    }
  }
}

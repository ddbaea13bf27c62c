package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Inbox;
import dev.onward.ManualOnward;
import dev.onward.Transaction;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class InboxTest extends OnOneStore {
  private static final Transaction.Work WORK = transaction -> record(transaction.connection(), 1);

  private final ManualOnward onward = manual();
  private final Inbox inbox = onward.inbox("webhook");

  InboxTest(TestDatabase.Kind kind) {
    super(kind);
  }

  @Test
  void runsOncePerConsumerAndIdUntilTheIdIsForgotten() {
    assertThat(inbox.once("x", WORK)).isTrue();
    assertThat(onward.inbox("listener").once("x", WORK)).isTrue();
    advance(onward, Duration.ofDays(29));
    assertThat(inbox.once("x", WORK)).isFalse();
    assertThat(effects()).hasSize(2);
    advance(onward, Duration.ofDays(2));
    assertThat(inbox.once("x", WORK)).isTrue();
  }

  @Test
  void workThatFailsLeavesNoEffectAndMayRunAgain() throws SQLException {
    Transaction.Work failing =
        transaction -> {
          WORK.run(transaction);
          throw new IllegalStateException("no");
        };
    assertThatThrownBy(() -> inbox.once("x", failing)).hasMessage("no");
    try (Connection connection = begin()) {
      assertThatThrownBy(() -> inbox.once(connection, "x", failing)).hasMessage("no");
      connection.commit();
    }
    assertThat(effects()).isEmpty();
    assertThat(inbox.once("x", WORK)).isTrue();
  }

  @Test
  void theIdCommitsOrRollsBackWithTheCallersConnection() throws SQLException {
    try (Connection connection = begin()) {
      assertThat(inbox.once(connection, "x", WORK)).isTrue();
      connection.rollback();
      assertThat(inbox.once(connection, "x", WORK)).isTrue();
      assertThat(inbox.once(connection, "x", WORK)).isFalse();
      connection.commit();
    }
    assertThat(effects()).hasSize(1);
  }

  @Test
  void ofSeveralThreadsWithOneIdOneRuns() {
    List<CompletableFuture<Boolean>> calls =
        IntStream.range(0, 6)
            .mapToObj(i ->
                CompletableFuture.supplyAsync(
                    () -> inbox.once("x", WORK), task -> new Thread(task).start()))
            .toList();
    assertThat(calls.stream().map(CompletableFuture::join)).containsOnlyOnce(true);
    assertThat(effects()).hasSize(1);
  }
}

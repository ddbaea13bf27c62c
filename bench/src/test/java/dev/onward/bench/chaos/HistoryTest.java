package dev.onward.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.bench.chaos.Journal.Event;
import dev.onward.bench.chaos.Journal.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The checks must be able to fail. Stream 0 holds transfers, whose even numbers share a key. */
class HistoryTest {
  private final History history = new History();

  @Test
  void aRepeatOutsideTheDatabaseIsCountedAndBreaksNothing() {
    told(Kind.ACKNOWLEDGED, 0, 2);
    handled(0, 0, 2);

    assertThat(history.violations(books(0, 2))).isEmpty();
    assertThat(history.summary()).contains("plain: 2 delivered, 1 repeats");
  }

  @Test
  void findsALoss() {
    told(Kind.ACKNOWLEDGED, 0, 2);
    handled(0);

    assertThat(history.violations(books(0))).hasSize(3).allMatch(line -> line.contains("lost: 1"));
  }

  @Test
  void findsTheDeliveryOfWhatWasRolledBack() {
    told(Kind.ROLLED_BACK, 0);
    handled(0);

    assertThat(history.violations(books(0)))
        .hasSize(3)
        .allMatch(line -> line.contains("rolled back"));
  }

  @Test
  void findsAKeyOutOfOrder() {
    told(Kind.ACKNOWLEDGED, 0, 2);
    handled(2, 0);

    assertThat(history.violations(books(2, 0)))
        .hasSize(2)
        .allMatch(line -> line.contains("out of order"));
  }

  @Test
  void findsADoubledTransferInTheRecordAndInTheBalances() {
    told(Kind.ACKNOWLEDGED, 0);
    handled(0);

    assertThat(history.violations(books(0, 0)))
        .containsExactly("transfers: doubled: 1", "the balances are -2 and 2 after moving 1");
  }

  private void told(Kind kind, int... numbers) {
    IntStream.of(numbers).forEach(number -> history.add(new Event(kind, 0, number, 1)));
  }

  private void handled(int... numbers) {
    told(Kind.DELIVERED, numbers);
    told(Kind.DELIVERED_IN_ORDER, numbers);
  }

  private static Bank.Books books(int... numbers) {
    List<Numbered> transfers =
        IntStream.of(numbers).mapToObj(number -> new Numbered(0, number)).toList();
    long sum = transfers.stream().mapToLong(Numbered::amount).sum();
    return new Bank.Books(transfers, -sum, sum);
  }
}

package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.bridges.Intake;
import dev.onward.bridges.Source;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Polls without a pause while there are rows, and ever more slowly while there are none. */
final class Polling implements Source {
  static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration SHORTEST = Duration.ofMillis(5);

  private final Database database;
  private final Poller.Factory factory;
  private final Intake intake;
  private final Duration interval;
  private @Nullable Poller poller;
  private Duration wait = SHORTEST;

  Polling(Database database, Poller.Factory factory, Intake intake, Duration interval) {
    this.database = database;
    this.factory = factory;
    this.intake = intake;
    this.interval = interval;
  }

  static Duration interval(Fields fields) {
    Duration interval = fields.duration("interval").orElse(DEFAULT_INTERVAL);
    if (interval.compareTo(SHORTEST) < 0 || interval.compareTo(Duration.ofDays(1)) > 0) {
      throw new InvalidException("interval is out of range; give from 5ms to 1d");
    }
    return interval;
  }

  @Override
  public void step() throws SQLException {
    if (poller == null) {
      poller = factory.open(database, intake);
    }
    switch (poller.poll()) {
      case ROWS -> wait = SHORTEST;
      case RIVAL -> intake.pause(interval);
      case NOTHING -> {
        if (wait.equals(interval)) {
          // Every stored row has been deleted or marked, so none can be stored again.
          intake.releaseKeys();
        }
        intake.pause(wait);
        wait = Collections.min(List.of(wait.multipliedBy(2), interval));
      }
    }
  }

  @Override
  public void close() {
    database.close();
  }
}

package dev.onward.shared;

import dev.onward.OnwardException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this node has detected and health reports. Each problem is logged when it first appears. */
public final class NodeProblems {
  private static final Logger LOG = LoggerFactory.getLogger(NodeProblems.class);
  private static final long LOST_COMMITS_REPORT_MILLIS = Duration.ofDays(1).toMillis();

  /** Several caches detect one failover, within this time of each other. */
  private static final long SAME_FAILOVER_MILLIS = 10_000;

  /** A problem that persists is reported again within this time. */
  private static final long EXPIRY_MILLIS = 30_000;

  private record Problem(String text, long reportedAt) {}

  private final NodeClock clock;
  private final Map<String, Problem> problemsByKey = new ConcurrentSkipListMap<>();
  private final AtomicBoolean surveyRequired = new AtomicBoolean();
  private volatile long lostCommitsAt;

  public NodeProblems(NodeClock clock) {
    this.clock = clock;
  }

  /**
   * Reports a problem until its key is cleared, or it stops being reported. The cause is logged
   * with the first report.
   */
  public void report(String key, String problem, Throwable cause) {
    removeExpired();
    if (problemsByKey.put(key, new Problem(problem, clock.now())) == null) {
      LOG.warn("{}", problem, cause instanceof OnwardException ? null : cause);
    }
  }

  public void clear(String key) {
    problemsByKey.remove(key);
  }

  /** Records that the store no longer has something that this node saw committed. */
  public void reportLostCommits() {
    long previous = lostCommitsAt;
    lostCommitsAt = clock.now();
    surveyRequired.set(true);
    if (Math.abs(lostCommitsAt - previous) > SAME_FAILOVER_MILLIS) {
      LOG.warn("{}", describeLostCommits());
    }
  }

  /** Whether commits were lost since the last call, so that all progress must be read again. */
  public boolean takeSurveyRequest() {
    return surveyRequired.getAndSet(false);
  }

  public List<String> getAll() {
    removeExpired();
    List<String> problems =
        new ArrayList<>(problemsByKey.values().stream().map(Problem::text).toList());
    if (lostCommitsAt != 0 && clock.now() - lostCommitsAt < LOST_COMMITS_REPORT_MILLIS) {
      problems.add(describeLostCommits());
    }
    return problems;
  }

  private void removeExpired() {
    problemsByKey.values().removeIf(problem -> clock.now() - problem.reportedAt() > EXPIRY_MILLIS);
  }

  private String describeLostCommits() {
    return "the store lost commits shortly before "
        + Instant.ofEpochMilli(lostCommitsAt)
        + ", as in a failover to a lagging replica or a restore: acknowledged messages and subscription"
        + " changes may be missing, and settled deliveries may repeat; publish the messages of that period again";
  }
}

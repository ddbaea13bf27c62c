package dev.onward.bench.peers;

import dev.onward.bench.harness.Size;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The five workloads on Onward and its peers. */
public final class PeersSuite implements Suite {
  private static final String DB_SCHEDULER = "db-scheduler";
  private static final String GRAPHILE = "graphile-worker";
  private static final String ARTEMIS = "artemis";

  @Override
  public String name() {
    return "peers";
  }

  @Override
  public int runs(Size size) {
    return size == Size.QUICK ? 3 : 5;
  }

  @Override
  public List<Workload> workloads() {
    return Stream.of(Job.values()).map(PeersSuite::workload).toList();
  }

  private static Workload workload(Job job) {
    Workload workload = Workload.named(job.label);
    if (job == Job.LIVE) {
      workload.warmUp(Duration.ofSeconds(25));
    }
    return workload
        // The first run of graphile-worker may have to install it.
        .limit(Duration.ofSeconds(90))
        .jvm("-Djava.library.path=" + Artemis.LIBRARIES)
        .jvm("-Dio.netty.leakDetection.level=disabled")
        .on(Store.POSTGRESQL, (trial, store) -> onward(trial, store, job))
        .on(DB_SCHEDULER, trial -> new Contest(trial, job, DbScheduler::new).run(Job.MESSAGES / 5))
        .on(GRAPHILE, trial -> Graphile.run(trial, job))
        .on(Store.SQLITE, (trial, store) -> onward(trial, store, job))
        .on(ARTEMIS, trial -> new Contest(trial, job, Artemis::new).run(Job.MESSAGES))
        .compare(Store.POSTGRESQL.system(), job.goalOnPostgresql, DB_SCHEDULER, GRAPHILE)
        .compare(Store.SQLITE.system(), job.goalOnSqlite, ARTEMIS);
  }

  private static void onward(Trial trial, Store store, Job job) throws Exception {
    new Contest(trial, job, (t, j, handler) -> new OnwardContender(t, store, j, handler))
        .run(Job.MESSAGES);
  }
}

package dev.onward.bench.peers;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Load;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** db-scheduler at its best settings. It has no topics, so a fan-out schedules a task for each. */
final class DbScheduler implements Contender {
  /** Its documented table, less the index and the column that only priorities use. */
  private static final String SCHEMA =
      """
      CREATE TABLE scheduled_tasks (
        task_name text NOT NULL, task_instance text NOT NULL, task_data bytea,
        execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures int,
        last_heartbeat timestamptz, version bigint NOT NULL,
        PRIMARY KEY (task_name, task_instance));
      CREATE INDEX ON scheduled_tasks (execution_time);
      CREATE INDEX ON scheduled_tasks (last_heartbeat)
      """;

  private static final Serializer BYTES =
      new Serializer() {
        @Override
        public byte[] serialize(Object data) {
          return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
          return type.cast(data);
        }
      };

  /** A client whose writes join the transaction of one connection. */
  private record Publisher(Connection connection, SchedulerClient client) {}

  private final Trial trial;
  private final Database database;
  private final DataSource pool;
  private final List<Task<?>> tasks = new ArrayList<>();
  private final Scheduler scheduler;
  private final Deque<Publisher> publishers = new ConcurrentLinkedDeque<>();
  private volatile boolean started;

  DbScheduler(Trial trial, Job job, ObjIntConsumer<byte[]> handler)
      throws IOException, SQLException {
    this.trial = trial;
    database = trial.database(Store.POSTGRESQL);
    database.execute(SCHEMA + ";" + Orders.TABLE);
    pool = database.pool(database.url() + "&reWriteBatchedInserts=true");
    IntStream.range(0, job.copies())
        .forEach(consumer ->
            tasks.add(
                Tasks.oneTime("t" + consumer, byte[].class)
                    .execute((task, context) -> handler.accept(task.getData(), consumer))));
    scheduler =
        Scheduler.create(pool, tasks)
            .threads(20)
            .pollUsingLockAndFetch(1.0, 4.0)
            .pollingInterval(Duration.ofMillis(100))
            .serializer(BYTES)
            .build();
    for (int i = 0; i < Load.PUBLISHERS; i++) {
      Connection connection = trial.closing(pool.getConnection());
      connection.setAutoCommit(false);
      DataSource one = new SingleConnectionDataSource(connection, true);
      publishers.add(
          new Publisher(
              connection, SchedulerClient.Builder.create(one, tasks).serializer(BYTES).build()));
    }
    trial.note("db-scheduler " + Versions.ofJar(Scheduler.class));
  }

  @Override
  public void publish(List<byte[]> bodies) throws SQLException {
    publish(bodies, false);
  }

  @Override
  public void publishOne(byte[] body) throws SQLException {
    publish(List.of(body), true);
  }

  /** A batch of one is its cheapest single publish: schedule() first looks for the task. */
  private void publish(List<byte[]> bodies, boolean withOrder) throws SQLException {
    Publisher publisher = publishers.pop();
    if (withOrder) {
      Orders.insert(publisher.connection(), bodies.get(0));
    }
    List<TaskInstance<?>> instances = new ArrayList<>();
    for (byte[] body : bodies) {
      tasks.forEach(task ->
          instances.add(new TaskInstance<>(task.getName(), "" + Bodies.number(body), body)));
    }
    publisher.client().scheduleBatch(instances, Instant.now());
    publisher.connection().commit();
    publishers.push(publisher);
    if (started) {
      scheduler.triggerCheckForDueExecutions();
    }
  }

  @Override
  public void prepareToDrain() throws SQLException {
    database.execute("ANALYZE");
  }

  @Override
  public void consume() {
    trial.closing(scheduler::stop);
    scheduler.start();
    started = true;
  }

  @Override
  public long unfinished() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return Database.number(connection, "SELECT count(*) FROM scheduled_tasks");
    }
  }
}

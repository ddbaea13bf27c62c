package dev.onward.bench.chaos;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Delivery;
import dev.onward.Handler;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import dev.onward.bench.chaos.Journal.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The process under test: it embeds a node, publishes and handles. A byte on its input stops its
 * publishing, and the end of its input ends it. It prints a line when it has started, and another
 * when its last publish is over.
 */
public final class Application {
  static final List<String> SUBSCRIPTIONS = List.of("plain", "ordered", "transfers");
  static final String POISON = "poison";
  static final int HALTED = 66;

  private static final Logger LOG = LoggerFactory.getLogger(Application.class);
  private static final Retry RETRY = Retry.fixed(Duration.ofMillis(200)).unlimited();

  private Application() {}

  /** Takes the JDBC URL, the journal, the number of this process, and its messages a second. */
  public static void main(String[] arguments) throws Exception {
    Journal journal = new Journal(Path.of(arguments[1]));
    int process = Integer.parseInt(arguments[2]);
    int rate = Integer.parseInt(arguments[3]);
    AtomicBoolean publishing = new AtomicBoolean(rate > 0);
    new Thread(() -> obey(publishing)).start();
    Onward onward = start(builder(arguments[0]), journal);
    System.out.println();
    List<Thread> producers = new ArrayList<>();
    for (int i = 0; i < Numbered.STREAMS; i++) {
      int stream = process * Numbered.STREAMS + i;
      producers.add(new Thread(new Producer(onward, journal, stream, rate, publishing)));
    }
    producers.forEach(Thread::start);
    for (Thread producer : producers) {
      producer.join();
    }
    System.out.println();
  }

  static OnwardBuilder builder(String url) {
    if (url.startsWith(SqliteSite.PREFIX)) {
      return Onward.builder(Path.of(url.substring(SqliteSite.PREFIX.length())));
    }
    HikariConfig pool = new HikariConfig();
    pool.setJdbcUrl(url);
    pool.setMinimumIdle(0);
    pool.setConnectionTimeout(2_000);
    pool.setValidationTimeout(500);
    pool.setInitializationFailTimeout(-1);
    return Onward.builder(new HikariDataSource(pool));
  }

  private static Onward start(OnwardBuilder builder, Journal journal) throws InterruptedException {
    builder
        .subscribe(
            Subscription.named("plain")
                .topics("load.>", POISON)
                .retry(RETRY)
                .handle(String.class, recording(journal, Kind.DELIVERED)))
        .subscribe(
            Subscription.named("ordered")
                .topics("load.>")
                .orderedByKey()
                .retry(RETRY)
                .handle(String.class, recording(journal, Kind.DELIVERED_IN_ORDER)))
        .subscribe(
            Subscription.named("transfers")
                .topics("load.transfer")
                .orderedByKey()
                .transactional()
                .concurrency(3)
                .retry(RETRY)
                .handle(
                    String.class,
                    (body, delivery) -> {
                      Bank.transfer(delivery.connection(), Numbered.parse(body));
                      failSometimes(Numbered.parse(body), delivery, 50);
                    }));
    while (true) {
      try {
        return builder.start();
      } catch (UnavailableException e) {
        LOG.warn("Cannot start yet: {}", e.getMessage());
        Thread.sleep(200);
      }
    }
  }

  private static Handler.Single<String> recording(Journal journal, Kind kind) {
    return (body, delivery) -> {
      if (delivery.topic().equals(POISON)) {
        Runtime.getRuntime().halt(HALTED);
      }
      Numbered message = Numbered.parse(body);
      failSometimes(message, delivery, 5_000);
      journal.append(
          body.equals(message.body()) ? kind : Kind.DAMAGED, message.stream(), message.number(), 1);
    };
  }

  private static void failSometimes(Numbered message, Delivery delivery, int oneIn) {
    if (delivery.attempt() == 1 && (message.number() + 37 * message.stream()) % oneIn == 7) {
      throw new IllegalStateException("a planned failure");
    }
  }

  private static void obey(AtomicBoolean publishing) {
    try {
      while (System.in.read() >= 0) {
        publishing.set(false);
      }
    } catch (IOException e) {
      LOG.warn("The input broke", e);
    }
    Runtime.getRuntime().halt(0);
  }
}

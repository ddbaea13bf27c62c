package dev.onward.bench.flow;

import dev.onward.Target;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Control;
import dev.onward.bench.load.Load;
import dev.onward.bench.load.Server;
import dev.onward.fixtures.ServerProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What 10,000 waiting pull requests cost the server, each on a connection of its own. */
final class LongPolls {
  private static final String NAME = "waiting";
  private static final int OPENED_A_SECOND = 3_000;

  private final Trial trial;
  private final Database database;
  private final Server server;
  private final Arrivals arrivals = new Arrivals();

  private LongPolls(Trial trial, Database database) throws Exception {
    this.trial = trial;
    this.database = database;
    server = new Server(trial, database.url());
  }

  static void run(Trial trial, Store store) throws Exception {
    new LongPolls(trial, trial.database(store)).measure();
  }

  private void measure() throws Exception {
    Control control = server.subscribe(NAME, Target.PULL);
    int count = trial.count(10_000);
    long threads = server.threads();
    List<CompletableFuture<Void>> polls = open(count);
    Load.sleep(trial.time(Duration.ofSeconds(3)));
    Trial.check(
        polls.stream().noneMatch(CompletableFuture::isDone), "a poll ended with no message");

    Callable<Long> writes = database.watchWrites(trial);
    long transactions = transactions();
    Duration time = trial.time(Duration.ofSeconds(3));
    trial.report(server.processorUse(time));
    if (database.store() == Store.POSTGRESQL) {
      trial.report(Figure.rate("database transactions", transactions() - transactions, time));
    }
    trial.report(Figure.of("writes", writes.call().doubleValue(), "").atMost(0));
    trial.report(Figure.of("more threads", (double) (server.threads() - threads), "").atMost(100));

    Duration took =
        Trial.timed(() -> {
          Load.bulk(count, number -> Bodies.SMALL.message(NAME, number), control::publish);
          arrivals.await(trial, count);
        });
    trial.report(Figure.millis("a message to each", took));
  }

  private long transactions() throws SQLException {
    return database.store() == Store.SQLITE
        ? 0
        : database.number(
            "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()");
  }

  private List<CompletableFuture<Void>> open(int count) {
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest pull =
        HttpRequest.newBuilder(URI.create(server.url() + "/v1/subscriptions/" + NAME + "/pull"))
            .header("Authorization", "Bearer " + ServerProcess.TOKEN)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString("{\"max\": 1, \"wait\": \"30s\"}"))
            .build();
    List<CompletableFuture<Void>> polls = new ArrayList<>();
    while (polls.size() < count) {
      polls.add(http.sendAsync(pull, HttpResponse.BodyHandlers.ofString()).thenAccept(this::note));
      Load.sleep(Duration.ofSeconds(1).dividedBy(OPENED_A_SECOND));
    }
    return polls;
  }

  private void note(HttpResponse<String> response) {
    for (JsonNode item : JsonMapper.shared().readTree(response.body()).path("items")) {
      arrivals.add(Base64.getDecoder().decode(item.path("bodyBase64").asString()));
    }
  }
}

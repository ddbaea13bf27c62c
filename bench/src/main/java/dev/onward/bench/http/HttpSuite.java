package dev.onward.bench.http;

import dev.onward.State;
import dev.onward.Target;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import dev.onward.bench.load.Control;
import dev.onward.bench.load.Server;
import dev.onward.http.HttpTarget;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Durable publishes and signed pushes, as a share of what wrk gets from nginx directly. */
public final class HttpSuite implements Suite {
  private static final Duration TIME = Duration.ofSeconds(5);

  @Override
  public String name() {
    return "http";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(
        Workload.named("wrk")
            .withServer()
            .cold()
            .limit(Duration.ofSeconds(90))
            .onBothStores(HttpSuite::run));
  }

  private static void run(Trial trial, Store store) throws Exception {
    Nginx nginx = new Nginx(trial);
    Figure direct = trial.report(Wrk.post(trial, nginx.url(), TIME).rate("nginx directly"));
    Server server = new Server(trial, trial.database(store).url());
    Server.Subscribed pushed =
        server.subscribe("pushed", HttpTarget.to(nginx.url() + "/hook").build());
    Server.Subscribed kept = server.subscribe("kept", Target.PULL);

    long warmUp = push(trial, server, pushed, TIME.multipliedBy(2)).answered();

    Wrk publishing = publish(trial, server, kept, TIME);
    Trial.check(kept.unfinished() >= publishing.answered(), "an acknowledged message is missing");
    Figure published = trial.report(publishing.rate("publish"));
    trial.report(Figure.millis("publish p99", publishing.p99()));

    Wrk pushing = push(trial, server, pushed, TIME);
    long delivered = pushed.count(State.DELIVERED::equals);
    Trial.check(
        delivered >= warmUp + pushing.answered(), "an acknowledged message was not delivered");
    trial.await("signed pushes at nginx", delivered, nginx::signedPushes);
    Figure through = trial.report(pushing.rate("publish to signed push"));

    Figure publishShare = published.over(direct, "publish against nginx");
    Figure pushShare = through.over(direct, "publish to push against nginx");
    trial.report(store == Store.SQLITE ? publishShare.atLeast(0.25) : publishShare);
    trial.report(store == Store.SQLITE ? pushShare.atLeast(0.10) : pushShare);
  }

  private static Wrk publish(Trial trial, Server server, Control to, Duration time)
      throws IOException {
    return Wrk.post(trial, server.url() + "/v1/topics/" + to.name() + "/messages", time);
  }

  /** Publishes, and counts the time until the last is delivered too. */
  private static Wrk push(Trial trial, Server server, Control to, Duration time) throws Exception {
    Wrk sent = publish(trial, server, to, time);
    Duration rest =
        Trial.timed(
            () -> trial.await("pushed", sent.answered(), () -> sent.answered() - to.unfinished()));
    return new Wrk(sent.answered(), sent.time().plus(rest), sent.p99());
  }
}

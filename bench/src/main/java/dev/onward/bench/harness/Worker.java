package dev.onward.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** The measured process. It reads orders and writes replies, as JSON, one to a line. */
public final class Worker {
  private Worker() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream toRunner = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    Consumer<Order.Reply> replies =
        reply -> toRunner.println(JsonMapper.shared().writeValueAsString(reply));
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = orders.readLine()) != null; ) {
      Order order = JsonMapper.shared().readValue(line, Order.class);
      Trial trial = new Trial(order, replies);
      try {
        System.err.printf("--- %s, %s%n", order.workload(), order.size());
        run(order, trial);
        trial.close();
        replies.accept(new Order.Reply(null, null, null));
      } catch (Throwable e) {
        Logger log = LoggerFactory.getLogger(Worker.class);
        log.error("{} failed", order.workload(), e);
        replies.accept(new Order.Reply(null, null, e.toString().lines().findFirst().orElse("")));
        closeAfterFailure(trial, log);
        break;
      }
    }
    System.exit(0);
  }

  private static void closeAfterFailure(Trial trial, Logger log) {
    try {
      trial.close();
    } catch (Exception e) {
      log.error("could not clean up", e);
    }
  }

  private static void run(Order order, Trial trial) throws Exception {
    Suite suite =
        Class.forName(order.suite()).asSubclass(Suite.class).getConstructor().newInstance();
    Workload workload =
        suite.workloads().stream()
            .filter(each -> each.name().equals(order.workload()))
            .findFirst()
            .orElseThrow();
    Workload.Body body = requireNonNull(workload.bodies.get(order.system()));
    if (order.recording() == null) {
      body.run(trial);
      return;
    }
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      recording.start();
      try {
        body.run(trial);
      } finally {
        recording.dump(Path.of(order.recording()));
      }
    }
  }
}

package dev.onward.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Load;
import dev.onward.fixtures.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** graphile-worker, in a Node.js process that stays up between runs so that it stays warm. */
final class Graphile {
  private static final int MIN_NODE_VERSION = 26;
  private static final Path SOURCE = Trial.root().resolve("bench/graphile");
  private static final Path CACHE = Path.of(System.getProperty("user.home"), ".cache/onward-bench");
  private static @Nullable Graphile running;

  private final BufferedReader answers;
  private final Writer orders;
  private final String version;

  private Graphile() throws IOException {
    Path folder = Files.createDirectories(CACHE.resolve("graphile"));
    checkNodeVersion();
    Path wanted = SOURCE.resolve("package.json");
    Path installed = folder.resolve("installed.json");
    if (!Files.exists(installed) || Files.mismatch(wanted, installed) >= 0) {
      Files.copy(wanted, folder.resolve("package.json"), StandardCopyOption.REPLACE_EXISTING);
      Programs.run(
          folder, List.of("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"));
      Files.copy(wanted, installed, StandardCopyOption.REPLACE_EXISTING);
    }
    Path script =
        Files.copy(
            SOURCE.resolve("workloads.js"),
            folder.resolve("workloads.js"),
            StandardCopyOption.REPLACE_EXISTING);
    Process process =
        new ProcessBuilder("node", script.toString()).redirectError(Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
    orders = process.outputWriter(UTF_8);
    version =
        JsonMapper.shared()
            .readTree(folder.resolve("node_modules/graphile-worker/package.json"))
            .path("version")
            .asString();
  }

  private static void checkNodeVersion() {
    String version =
        Programs.run(CACHE, List.of("sh", "-c", "node --version 2>/dev/null || echo none")).strip();
    Matcher major = Pattern.compile("v(\\d+)\\.").matcher(version);
    if (!major.lookingAt() || Integer.parseInt(major.group(1)) < MIN_NODE_VERSION) {
      throw new IllegalStateException(
          "graphile-worker needs Node.js %d or later on the PATH; found: %s"
              .formatted(MIN_NODE_VERSION, version));
    }
  }

  static synchronized void run(Trial trial, Job job) throws Exception {
    if (running == null) {
      running = new Graphile();
    }
    Database database = trial.database(Store.POSTGRESQL);
    database.execute(Orders.TABLE);
    JsonNode result = running.ask(order(trial, job, database));
    trial.note(
        "graphile-worker " + running.version + " on Node.js " + result.path("node").asString());
    if (job == Job.LATENCY) {
      Histogram latencies = new Histogram(3);
      result.path("latencies").forEach(nanos -> latencies.recordValue(nanos.asLong()));
      Arrivals.reportLatency(trial, latencies);
    } else {
      trial.report(
          Figure.rate(
              "rate",
              result.path("count").asLong(),
              Duration.ofNanos(result.path("nanos").asLong())));
    }
  }

  private static ObjectNode order(Trial trial, Job job, Database database) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("workload", job.label)
        .put("url", database.url().substring("jdbc:".length()))
        .put("insert", Orders.INSERT.replace("?", "$1"))
        .put("pad", JsonMapper.shared().readTree(Bodies.SMALL.body(0)).path("pad").asString())
        .put("count", trial.count(Job.MESSAGES))
        .put("batch", Load.BATCH * job.copies())
        .put("publishers", Load.PUBLISHERS)
        .put("perSecond", Load.GENTLE_RATE)
        .put("millis", trial.time(job == Job.LIVE ? Job.LIVE_TIME : Job.LATENCY_TIME).toMillis());
  }

  private JsonNode ask(ObjectNode order) throws IOException {
    orders.write(order + "\n");
    orders.flush();
    String answer = answers.readLine();
    if (answer == null) {
      throw new IOException("Node.js ended early");
    }
    return JsonMapper.shared().readTree(answer);
  }
}

package dev.onward.bench.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Bodies;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A run of wrk that posts small bodies on 64 connections.
 *
 * @param answered how many were answered, all of them with success
 */
record Wrk(long answered, Duration time, Duration p99) {
  static Wrk post(Trial trial, String url, Duration time) throws IOException {
    Path folder = trial.folder();
    String body = new String(Bodies.SMALL.body(0), UTF_8);
    Files.writeString(folder.resolve("post.lua"), buildScript(body));
    String seconds = Math.max(1, trial.time(time).toSeconds()) + "s";
    String output =
        Programs.run(
            folder,
            List.of(
                Programs.find("wrk").toString(),
                "-t1",
                "-c64",
                "-d" + seconds,
                "--timeout",
                "30s",
                "-s",
                "post.lua",
                url));
    JsonNode result = JsonMapper.shared().readTree(output.substring(output.lastIndexOf('{')));
    Trial.check(result.path("errors").asLong() == 0, "requests failed: " + output);
    return new Wrk(
        result.path("answered").asLong(),
        micros(result.path("micros")),
        micros(result.path("p99")));
  }

  private static Duration micros(JsonNode count) {
    return Duration.ofNanos(count.asLong() * 1_000);
  }

  Figure rate(String name) {
    return Figure.rate(name, answered, time);
  }

  private static String buildScript(String body) {
    return """
    wrk.method = "POST"
    wrk.body = [[%s]]
    wrk.headers["Content-Type"] = "application/json"
    wrk.headers["Authorization"] = "Bearer %s"
    function done(summary, latency)
      local e = summary.errors
      print(string.format('{"answered":%%d,"micros":%%d,"p99":%%d,"errors":%%d}',
        summary.requests, summary.duration, latency:percentile(99),
        e.connect + e.read + e.write + e.status + e.timeout))
    end
    """
        .formatted(body, ServerProcess.TOKEN);
  }
}

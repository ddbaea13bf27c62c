package dev.onward.bench.load;

import dev.onward.Message;
import dev.onward.State;
import dev.onward.Target;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Trial;
import dev.onward.fixtures.ServerProcess;
import dev.onward.http.OnwardClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The real server, as a process of its own, and a client of it. */
public final class Server {
  private final ServerProcess process;
  private final OnwardClient client;

  /** Starts it on a JDBC URL. The trial stops it. */
  public Server(Trial trial, String database) throws Exception {
    ServerProcess started = trial.closing(new ServerProcess("--db", database));
    process = started.javaOptions(trial.jvmFlags().toArray(String[]::new)).start();
    AutoCloseable stop =
        () -> {
          started.stop();
          System.err.print(started.log());
        };
    trial.closing(stop);
    client = trial.closing(OnwardClient.builder(url()).token(ServerProcess.TOKEN).build());
  }

  public String url() {
    return process.url();
  }

  public OnwardClient client() {
    return client;
  }

  /** What it has printed. */
  public String log() {
    return process.log();
  }

  /** Subscribes a target to the topic of that name. */
  public Subscribed subscribe(String name, Target target) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.putArray("topics").add(name);
    json.set("target", target.settings().put("type", target.type()));
    client.call("PUT", "/v1/subscriptions/" + name, json);
    return new Subscribed(client, name);
  }

  /** Watches it for a while. Gives the share of one core that it used. */
  public Figure processorUse(Duration time) {
    Duration before = processorTime();
    Load.sleep(time);
    return Figure.of(
        "processor",
        100.0 * processorTime().minus(before).toNanos() / time.toNanos(),
        "% of a core");
  }

  private Duration processorTime() {
    return ProcessHandle.of(process.pid()).orElseThrow().info().totalCpuDuration().orElseThrow();
  }

  /** How many threads it has. */
  public long threads() throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc", "" + process.pid(), "task"))) {
      return tasks.count();
    }
  }

  /** A subscription on the server. */
  public record Subscribed(OnwardClient client, String name) implements Control {
    @Override
    public void publish(List<Message> messages) {
      client.publish(messages);
    }

    @Override
    public void pause() {
      client.call("POST", path() + "/pause", null);
    }

    @Override
    public void resume() {
      client.call("POST", path() + "/resume", null);
    }

    @Override
    public long count(Predicate<State> states) {
      JsonNode counts = client.call("GET", path(), null).requiredAt("/status/counts");
      return counts
          .propertyStream()
          .filter(count -> states.test(State.valueOf(count.getKey().toUpperCase(Locale.ROOT))))
          .mapToLong(count -> count.getValue().asLong())
          .sum();
    }

    private String path() {
      return "/v1/subscriptions/" + name;
    }
  }
}

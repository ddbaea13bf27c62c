package dev.onward.bridges.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.bridges.Sources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** A shop's database, and a node on a store of its own. */
abstract class ShopSuite {
  static final Duration QUICK = Duration.ofMillis(10);

  @TempDir Path folder;
  Shop shop;
  Onward onward;
  Sources sources;
  private final List<StoredMessage> stored = new ArrayList<>();
  private String cursor;

  abstract Shop.Kind kind();

  Onward startNode() {
    return Onward.builder(folder.resolve("onward.db")).maxBody(50_000).start();
  }

  @BeforeEach
  void start() {
    shop = new Shop(kind(), folder);
    onward = startNode();
    sources = new Sources(onward);
    stored();
  }

  @AfterEach
  void stop() {
    sources.close();
    onward.close();
    shop.close();
  }

  /** Stops the sources and the node, and starts the node again. */
  void restart() {
    sources.close();
    onward.close();
    onward = startNode();
    sources = new Sources(onward);
  }

  /** Every message in the log, in order. */
  synchronized List<StoredMessage> stored() {
    for (String before = ""; !before.equals(cursor); ) {
      before = String.valueOf(cursor);
      Page<StoredMessage> page = onward.messages().tail(">", 1_000, cursor);
      stored.addAll(page.items());
      cursor = page.next();
    }
    return List.copyOf(stored);
  }

  List<String> bodies() {
    return stored().stream().map(message -> new String(message.body(), UTF_8)).toList();
  }

  /** One field of each JSON body. The letter case of names is the database's. */
  List<String> field(String name) {
    return bodies().stream()
        .map(body -> JsonMapper.shared().readTree(body))
        .map(json -> json.path(json.has(name) ? name : name.toUpperCase(Locale.ROOT)).asString())
        .toList();
  }

  List<Parked> parked() {
    return onward.parked().search(ParkedFilter.ALL, 100, null).items();
  }

  void awaitError(String source, String text) {
    Shop.eventually(() -> assertThat(sources.get(source).orElseThrow().error()).contains(text));
  }

  static List<String> numbers(int from, int to) {
    return IntStream.rangeClosed(from, to).mapToObj(String::valueOf).toList();
  }
}

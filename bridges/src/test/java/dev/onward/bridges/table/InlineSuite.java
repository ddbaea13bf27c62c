package dev.onward.bridges.table;

import static dev.onward.bridges.table.Shop.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Handler;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Parked;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.bridges.Source;
import dev.onward.bridges.Sources;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A polled row and its inline handler's effects in one transaction. */
abstract class InlineSuite extends ShopSuite {
  record Order(int id, String customer) {}

  final Set<Integer> failing = ConcurrentHashMap.newKeySet();
  final List<Integer> calls = new CopyOnWriteArrayList<>();
  volatile Handler.Single<Order> afterWrite = (order, delivery) -> {};

  /** Onward's database, which the handler writes to. */
  Shop books() {
    return shop;
  }

  OnwardBuilder builder() {
    return Onward.builder(shop.pool);
  }

  Source.Opener opener(TableSource source) {
    return source.inOwnDatabase();
  }

  @Override
  Onward startNode() {
    return builder()
        .maxBody(1_000)
        .subscribe(
            Subscription.named("invoice")
                .topics("orders")
                .mode(Mode.INLINE_JOINED)
                .handle(Order.class, this::invoice))
        .start();
  }

  private void invoice(Order order, Delivery delivery) throws Exception {
    calls.add(order.id());
    Database.execute(delivery.connection(), "INSERT INTO invoices VALUES (" + order.id() + ")");
    afterWrite.handle(order, delivery);
    if (failing.contains(order.id())) {
      throw new IllegalStateException("no stock for " + order.id());
    }
  }

  @BeforeEach
  void createTables() throws SQLException {
    shop.execute("CREATE TABLE orders (id INT PRIMARY KEY, customer TEXT, sent INT DEFAULT 0)");
    books().execute("CREATE TABLE invoices (id INT)");
  }

  Source.Opener source(Retry retry) {
    return opener(
        TableSource.of("orders")
            .mark("sent", 0, 1)
            .keyColumn("customer")
            .interval(QUICK)
            .inline(retry));
  }

  List<String> invoices() throws SQLException {
    return books().column("SELECT id FROM invoices ORDER BY id");
  }

  void awaitInvoices(List<String> expected) {
    eventually(() -> assertThat(invoices()).isEqualTo(expected));
  }

  @Test
  void aRowThatKeepsFailingIsRolledBackThenParkedAndCanBeRetried() throws SQLException {
    failing.add(2);
    shop.execute(
        "INSERT INTO orders"
            + Shop.values(1, 3, "#, 'c', 0")
            + ", (4, '"
            + "x".repeat(1_000)
            + "', 0)");
    sources.run("orders", "table", source(Retry.fixed(QUICK).maxAttempts(3)));
    shop.awaitNone("orders WHERE sent = 0");

    awaitInvoices(List.of("1", "3"));
    assertThat(calls).containsExactly(1, 2, 2, 2, 3);
    assertThat(parked())
        .hasSize(2)
        .anySatisfy(row -> assertThat(row.error()).contains("over the limit"));
    assertThat(shop.column("SELECT entry FROM onward_poll")).containsExactly("claims");
    Parked row =
        parked().stream()
            .filter(it -> it.error().contains("failed 3 times"))
            .findAny()
            .orElseThrow();
    assertThat(row.error()).contains("no stock for 2");
    assertThat(row.reason()).isEqualTo(Parked.Reason.EXHAUSTED);
    assertThat(row.message().contentType()).contains("application/json");

    failing.clear();
    onward.parked().retry(row.id());
    awaitInvoices(numbers(1, 3));
  }

  @Test
  void rowsThatWaitToBeRetriedHoldUpOnlyTheirOwnKeysEvenAfterARestart() throws SQLException {
    IntStream.rangeClosed(1, 35).forEach(failing::add);
    shop.execute("INSERT INTO orders" + Shop.values(1, 40, "#, 'c#', 0") + ", (41, 'c1', 0)");
    Retry slow = Retry.fixed(Duration.ofHours(1));
    sources.run("orders", "table", source(slow));
    awaitInvoices(numbers(36, 40));

    restart();
    shop.execute("INSERT INTO orders VALUES (42, 'new', 0)");
    sources.run("orders", "table", source(slow));
    awaitInvoices(List.of("36", "37", "38", "39", "40", "42"));
    assertThat(calls).hasSize(41).doesNotHaveDuplicates().doesNotContain(41);
  }

  @Test
  void severalNodesHandleEachRowOnceAndEachKeyInOrder() throws SQLException {
    shop.execute("INSERT INTO orders" + Shop.values(1, 60, "#, # % 3, 0"));
    try (Onward second = startNode();
        Sources others = new Sources(second)) {
      sources.run("orders", "table", source(Retry.DEFAULT));
      others.run("orders", "table", source(Retry.DEFAULT));
      shop.awaitNone("orders WHERE sent = 0");
    }
    awaitInvoices(numbers(1, 60));
    assertThat(calls.stream().collect(Collectors.groupingBy(id -> id % 3)).values())
        .allSatisfy(ids -> assertThat(ids).isSorted());
  }

  @Test
  void aParkedRowThatCannotBeDeletedHoldsUpNoOthers() throws SQLException {
    shop.execute(
        "CREATE TABLE pins (id INT, FOREIGN KEY (id) REFERENCES orders (id))",
        "INSERT INTO orders" + Shop.values(1, 3, "#, 'c', 0"),
        "INSERT INTO pins VALUES (1)");
    sources.run(
        "orders",
        "table",
        opener(
            TableSource.of("orders")
                .delete()
                .keyColumn("customer")
                .interval(QUICK)
                .inline(Retry.delays(QUICK))));
    awaitInvoices(numbers(2, 3));
    assertThat(parked())
        .singleElement()
        .satisfies(row -> assertThat(row.error()).containsIgnoringCase("foreign key"))
        .satisfies(row -> assertThat(row.message().key()).contains("c"));
  }
}

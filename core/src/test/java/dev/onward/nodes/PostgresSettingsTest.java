package dev.onward.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.fixtures.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Databases and sessions whose settings differ from PostgreSQL's defaults. */
class PostgresSettingsTest {
  private static final AtomicInteger DATABASE_COUNT = new AtomicInteger();
  private static final Subscription PARKING =
      Subscription.named("billing")
          .topics("order")
          .decide(String.class, (body, delivery) -> Outcome.park(body));

  private final List<ManualOnward> nodes = new ArrayList<>();
  private Instant now = Instant.now();

  @AfterEach
  void closeNodes() {
    nodes.forEach(ManualOnward::close);
  }

  @Test
  void aLatin1DatabaseParksAnyErrorTextAndRefusesKeysThatItCannotStore() {
    ManualOnward node =
        startNode(
            createDatabase("ENCODING 'LATIN1' TEMPLATE template0"),
            PARKING,
            Subscription.named("pricing")
                .topics("price")
                .decide(String.class, (body, delivery) -> Outcome.done().replyJson("5 €")));

    node.publish(
        List.of(
            Message.to("order").key("café").text("5 € é"),
            Message.to("order").text("x".repeat(300))));
    var group =
        node.requests()
            .scatter(List.of(Message.to("price")), Message.to("prices"), Duration.ofMinutes(1));
    drain(node);

    assertThat(node.parked().search(ParkedFilter.ALL, 10, null).items())
        .extracting(Parked::error)
        .containsExactly("x".repeat(300), "5 ? é");
    assertThat(node.parked().count(ParkedFilter.ALL.text("€"))).isOne();
    assertThat(node.messages().status(group.id()).orElseThrow().message().text()).contains("5 €");
    assertThatThrownBy(() -> node.publish(Message.to("order").key("€")))
        .isInstanceOf(InvalidException.class)
        .hasMessageContainingAll("key", "LATIN1");
    assertThatThrownBy(() -> node.subscriptions().put(PARKING.filter("currency", "€")))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("LATIN1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQL_ASCII", "WIN1252"})
  void anOutboxRowWhoseTextHasNoUnicodeFormIsParked(String encoding) throws SQLException {
    DataSource dataSource = createDatabase("ENCODING '" + encoding + "' TEMPLATE template0");
    ManualOnward node = startNode(dataSource);
    try (Connection connection = dataSource.getConnection()) {
      execute(
          connection,
          "INSERT INTO onward_outbox (topic, body, ordering_key) VALUES ('order', 'before', NULL), ('order', 'a' || chr(129), NULL),"
              + " ('order', 'bad key', chr(129)), ('order', 'after', NULL)");
    }

    node.publish(Message.to("order").key("k").text("direct"));

    assertThat(node.messages().tail(">", 10, null).items())
        .extracting(StoredMessage::text)
        .containsExactly("before", "after", "direct");
    assertThat(node.parked().search(ParkedFilter.ALL, 10, null).items())
        .extracting(parked -> parked.message().body())
        .containsExactly("bad key".getBytes(UTF_8), new byte[] {'a', (byte) 129});
  }

  @Test
  void aRoleThatMayOnlyInsertIntoTheOutboxCanPublish() throws SQLException {
    DataSource dataSource = createDatabase("");
    ManualOnward node = startNode(dataSource);
    try (Connection connection = dataSource.getConnection()) {
      execute(
          connection,
          "CREATE ROLE publisher; GRANT INSERT ON onward_outbox TO publisher; SET ROLE publisher");
      connection.setAutoCommit(false);
      node.publish(connection, Message.to("order"));
      connection.commit();
    }
    drain(node);

    assertThat(node.operations().health().published()).isOne();
  }

  @Test
  void everyTableCanBePublishedForLogicalReplication() throws SQLException {
    DataSource dataSource = createDatabase("");
    ManualOnward node = startNode(dataSource);
    try (Connection connection = dataSource.getConnection()) {
      execute(connection, "CREATE PUBLICATION everything FOR ALL TABLES");

      assertThat(node.subscriptions().put(PARKING).created()).isTrue();
      assertThat(
              queryText(
                  connection,
                  "SELECT string_agg(relname, ',') FROM pg_class c WHERE relname LIKE 'onward%' AND relkind = 'r'"
                      + " AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary)"))
          .isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "local"})
  void aPublishRaisesSynchronousCommitForItsTransactionAlone(String setting) throws SQLException {
    DataSource dataSource = createDatabase("");
    ManualOnward node = startNode(dataSource);
    try (Connection connection = dataSource.getConnection()) {
      execute(connection, "SET synchronous_commit = " + setting);
      connection.setAutoCommit(false);

      node.publish(connection, Message.to("order"));
      assertThat(queryText(connection, "SHOW synchronous_commit")).isEqualTo("on");
      connection.commit();
      assertThat(queryText(connection, "SHOW synchronous_commit")).isEqualTo(setting);

      execute(connection, "INSERT INTO onward_outbox (topic) VALUES ('order')");
      assertThat(queryText(connection, "SHOW synchronous_commit")).isEqualTo("on");
    }
  }

  @Test
  void aPublishOnAnotherDatabaseWithOnwardsTablesIsRefused() throws SQLException {
    PGSimpleDataSource own = createDatabase("");
    startNode(own).close();
    DataSource copy = createDatabase("TEMPLATE " + own.getDatabaseName());
    ManualOnward node = startNode(own);

    try (Connection connection = copy.getConnection()) {
      connection.setAutoCommit(false);
      assertThatThrownBy(() -> node.publish(connection, Message.to("order")))
          .isInstanceOf(InvalidException.class)
          .hasMessageContaining("another");
      connection.commit();
      assertThat(queryText(connection, "SELECT COUNT(*) FROM onward_outbox")).isEqualTo("0");
    }
  }

  @Test
  void aDataSourceThatIsRoutedToAnotherStoreIsRefused() {
    PGSimpleDataSource routed = createDatabase("");
    PGSimpleDataSource tenant = createDatabase("");
    startNode(tenant);
    ManualOnward node = startNode(routed, PARKING);

    routed.setDatabaseName(tenant.getDatabaseName());

    assertThat(
            List.<Runnable>of(
                () -> node.inTransaction(transaction -> transaction.publish(Message.to("order"))),
                () -> node.subscriptions().list(10, null),
                () -> node.operations().record("note", "subject")))
        .allSatisfy(call -> assertThatThrownBy(call::run).hasMessageContaining("another"));
    assertThat(node.subscriptions().matching(Message.to("order"))).containsExactly("billing");
  }

  @Test
  void healthReportsSettingsThatWeakenDurability() {
    try (Postgres server = Postgres.create("fsync=off")) {
      PGSimpleDataSource dataSource = new PGSimpleDataSource();
      dataSource.setUrl(
          server
              .url("postgres")
              .replace("/postgres?", ",127.0.0.1:" + server.port() + "/postgres?"));
      try (ManualOnward node = startNode(dataSource)) {
        assertThat(node.operations().health().problems())
            .satisfiesExactly(
                problem -> assertThat(problem).contains("fsync=off"),
                problem -> assertThat(problem).contains("synchronous_standby_names"));
      }
    }
  }

  @Test
  void healthReportsASnapshotThatAnotherRoleHolds() throws SQLException {
    PGSimpleDataSource superuser = createDatabase("");
    Postgres.shared()
        .execute(
            "CREATE ROLE ordinary LOGIN; ALTER DATABASE "
                + superuser.getDatabaseName()
                + " OWNER TO ordinary");
    PGSimpleDataSource ordinary = new PGSimpleDataSource();
    ordinary.setUrl(
        Postgres.shared().url(superuser.getDatabaseName()).replace("user=onward", "user=ordinary"));
    ManualOnward node = startNode(ordinary);

    try (Connection report = superuser.getConnection()) {
      execute(report, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      now = now.plusSeconds(20);
      drain(node);
      now = now.plusSeconds(40);

      assertThat(node.operations().health().problems())
          .singleElement()
          .asString()
          .contains("process " + queryText(report, "SELECT pg_backend_pid()"), "held a snapshot");
      execute(report, "COMMIT");
      assertThat(node.operations().health().problems()).isEmpty();
    }
  }

  private ManualOnward startNode(DataSource dataSource, Subscription... subscriptions) {
    OnwardBuilder builder = Onward.builder(dataSource).clock(() -> now);
    Stream.of(subscriptions).forEach(builder::subscribe);
    nodes.add(builder.startManual());
    return nodes.getLast();
  }

  private static PGSimpleDataSource createDatabase(String options) {
    String name = "settings" + DATABASE_COUNT.incrementAndGet();
    Postgres.shared().execute("CREATE DATABASE " + name + " " + options);
    PGSimpleDataSource dataSource = new PGSimpleDataSource();
    dataSource.setUrl(Postgres.shared().url(name));
    return dataSource;
  }

  private static void drain(ManualOnward node) {
    for (int steps = 0; node.step(); steps++) {
      assertThat(steps).isLessThan(1_000);
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String queryText(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).isTrue();
      return row.getString(1);
    }
  }
}

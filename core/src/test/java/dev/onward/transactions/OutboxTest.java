package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.Published;
import dev.onward.TooLargeException;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class OutboxTest extends OnOneStore {
  private final List<Delivery> received = new ArrayList<>();
  private final ManualOnward onward =
      manual(on("a").handle(byte[].class, (body, delivery) -> received.add(delivery)));

  OutboxTest(TestDatabase.Kind kind) {
    super(kind);
  }

  @Test
  void aMessageCommitsOrRollsBackWithTheCallersConnection() throws SQLException {
    Published kept;
    try (Connection connection = begin()) {
      record(connection, 1);
      onward.publish(connection, number("a", 1));
      connection.rollback();
      record(connection, 2);
      kept = onward.publish(connection, number("a", 2));
      assertThat(database.number("SELECT count(*) FROM onward_outbox")).isZero();
      connection.commit();
    }
    assertThat(delivered()).extracting(Delivery::id).containsExactly(kept.id());
    assertThat(effects()).containsExactly(2);
  }

  @Test
  void aMessageIsRolledBackWithItsSavepoint() {
    onward.inTransaction(transaction -> {
      Connection connection = transaction.connection();
      transaction.publish(number("a", 1));
      Savepoint savepoint = connection.setSavepoint();
      transaction.publish(number("a", 2));
      connection.rollback(savepoint);
      try (Statement open = connection.createStatement()) {
        open.execute("SAVEPOINT mine");
        transaction.publish(number("a", 3));
        open.execute("ROLLBACK TO SAVEPOINT mine");
      }
      Connection reached;
      try (Statement closed = connection.createStatement();
          ResultSet rows = closed.executeQuery("SELECT 1")) {
        reached = rows.getStatement().getConnection();
      }
      Savepoint another = reached.setSavepoint();
      transaction.publish(number("a", 5));
      reached.rollback(another);
      assertThatThrownBy(reached::commit).hasMessageContaining("refused");
      Connection drivers = connection.unwrap(Connection.class);
      Savepoint unseen = drivers.setSavepoint();
      transaction.publish(number("a", 6));
      drivers.rollback(unseen);
      transaction.publish(number("a", 4));
    });
    assertThat(delivered()).extracting(Delivery::text).containsExactly("1", "4");
  }

  @Test
  void aTransactionWhoseMessageWasRefusedCannotCommitThoughItSwallowsTheError() {
    database.execute("ALTER TABLE onward_outbox RENAME TO away");
    assertThatThrownBy(() ->
            onward.inTransaction(transaction -> {
              record(transaction.connection(), 1);
              transaction.publish(number("a", 1));
              assertThatThrownBy(() -> record(transaction.connection(), 2))
                  .isInstanceOf(SQLException.class);
            }))
        .hasMessageContaining("onward_outbox");
    database.execute("ALTER TABLE away RENAME TO onward_outbox");
    assertThat(effects()).isEmpty();
  }

  @Test
  void aConnectionInAutocommitIsRefusedWithTheRemedy() throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      assertThatThrownBy(() -> onward.publish(connection, number("a", 1)))
          .isInstanceOf(InvalidException.class)
          .hasMessageContaining("setAutoCommit(false)");
    }
    assertThat(delivered()).isEmpty();
  }

  @Test
  void aBadMessageIsRefusedBeforeAnyInsertAndLeavesTheTransactionUsable() throws SQLException {
    Message large = Message.to("a").bytes(new byte[onward.operations().maxBody() + 1]);
    try (Connection connection = begin()) {
      assertThatThrownBy(() -> onward.publish(connection, List.of(number("a", 1), large)))
          .isInstanceOf(TooLargeException.class);
      record(connection, 1);
      connection.commit();
    }
    assertThat(delivered()).isEmpty();
    assertThat(effects()).containsExactly(1);
  }

  @Test
  void aPlainRowKeepsItsTextAndColumns() {
    database.execute(
        """
        INSERT INTO onward_outbox (topic, body, content_type, ordering_key, headers)
        VALUES ('a', 'C:\\new\\x41\\\\ é', 'text/csv', 'k', '{"region": "eu"}')\
        """);
    Delivery delivery = delivered().get(0);
    assertThat(delivery.text()).isEqualTo("C:\\new\\x41\\\\ é");
    assertThat(delivery.contentType()).contains("text/csv");
    assertThat(delivery.key()).contains("k");
    assertThat(delivery.headers()).isEqualTo(Map.of("region", "eu"));
  }

  @Test
  void aPlainRowKeepsItsBytes() throws SQLException {
    byte[] bytes = {0, -1, '\\', -128};
    try (Connection connection = begin();
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO onward_outbox (topic, body_bytes) VALUES ('a', ?)")) {
      insert.setBytes(1, bytes);
      insert.execute();
      connection.commit();
    }
    assertThat(delivered().get(0).body()).isEqualTo(bytes);
  }

  @Test
  void aPlainRowCanBeDelayed() {
    database.execute("INSERT INTO onward_outbox (topic, body, delay) VALUES ('a', '1', '5m')");
    assertThat(delivered()).isEmpty();
    advance(onward, Duration.ofMinutes(5));
    assertThat(received).hasSize(1);
  }

  @Test
  void malformedRowsAreParkedWithTheirBodiesAndHoldUpNoOther() {
    database.execute(
        """
        INSERT INTO onward_outbox (topic, body, headers, delay) VALUES
          ('a b', '1', NULL, NULL), (NULL, '2', NULL, NULL), ('onward.parked', '3', NULL, NULL),
          ('a', '4', '{oops', NULL), ('a', '5', '[]', NULL), ('a', '6', NULL, 'soon'), ('a', '7', NULL, NULL)\
        """);
    assertThat(delivered()).extracting(Delivery::text).containsExactly("7");
    assertThat(parked(onward))
        .allMatch(row -> row.reason() == Parked.Reason.INVALID)
        .extracting(row -> row.message().text())
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6");

    Parked row =
        parked(onward).stream()
            .filter(it -> it.message().topic().equals("a b"))
            .findAny()
            .orElseThrow();
    onward.parked().retry(row.id(), new Parked.Edit(null, null, null, "a", false));
    assertThat(delivered()).extracting(Delivery::text).containsExactly("7", "1");
  }

  @Test
  void aRepeatedKeyIsDroppedWithTheSameBodyAndParkedWithAnother() {
    database.execute(
        "INSERT INTO onward_outbox (topic, body, idempotency_key) VALUES ('a', '1', 'k'), ('a', '1', 'k'), ('a', '2', 'k')");
    assertThat(delivered()).extracting(Delivery::text).containsExactly("1");
    onward.inTransaction(transaction -> transaction.publish(number("a", 3).idempotencyKey("k")));
    assertThat(delivered()).hasSize(1);
    assertThat(parked(onward))
        .allMatch(row -> row.reason() == Parked.Reason.INVALID)
        .extracting(row -> row.message().text())
        .containsExactlyInAnyOrder("2", "3");
  }

  private List<Delivery> delivered() {
    advance(onward, Duration.ofSeconds(1));
    return received;
  }
}

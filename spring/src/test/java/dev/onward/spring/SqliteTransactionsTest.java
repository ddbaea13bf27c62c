package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardException;
import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

class SqliteTransactionsTest extends TransactionsSuite {
  SqliteTransactionsTest() {
    super(TestDatabase.Kind.SQLITE);
  }

  @Override
  ApplicationContextRunner application() {
    return Applications.on(database).withUserConfiguration(JdbcTransactionsTest.JdbcNotes.class);
  }

  @Test
  void aSecondTransactionInsideTheFirstIsRefusedWithTheReason() {
    run(app ->
        app.commit(() -> {
          app.note("first");
          assertThatThrownBy(() -> app.publish("to.own", "audit"))
              .isInstanceOf(OnwardException.class)
              .hasMessageContaining("SQLite");
        }));
  }

  @Test
  void listenersThatReadAndThenWriteAllSucceedAtTheirFirstAttempt() {
    Applications.on(database)
        .withUserConfiguration(Numbering.class)
        .run(context -> {
          for (int i = 0; i < 50; i++) {
            context.getBean(Onward.class).publish(Message.to("ticket"));
          }
          Applications.eventually()
              .until(() -> Applications.status(context, "numbering").count(State.DELIVERED) == 50);
          assertThat(Applications.status(context, "numbering").failedAttempts()).isZero();
          assertThat(notes()).hasSize(50);
        });
  }

  @Test
  void publishAfterCommitIsNotBlockedByImmediateTransactionMode() {
    Applications.manual(
            Applications.on(
                database, pool -> pool.addDataSourceProperty("transaction_mode", "IMMEDIATE")))
        .withUserConfiguration(Service.class)
        .run(context -> {
          App app = new App(context);
          app.commit(() -> context.publishEvent((Runnable) () -> app.publish("from.event", "a")));
          assertThat(app.published()).containsExactly("a");
        });
  }

  @Test
  void writeAfterCaughtConflictRollbackDoesNotCommit() {
    database.execute("CREATE TABLE invoice (id int UNIQUE ON CONFLICT ROLLBACK)");
    database.execute("INSERT INTO invoice VALUES (1)");
    Applications.manual(application())
        .withUserConfiguration(ConflictingListener.class)
        .run(context -> {
          App app = new App(context);
          app.publish("invoice", "1");
          assertThat(app.published()).isEmpty();
          assertThat(notes()).isEmpty();
          assertThat(Applications.status(context, "invoicing").count(State.RETRYING)).isEqualTo(1);
        });
  }

  record ConflictingListener(JdbcTemplate jdbc, Onward onward) {
    @OnwardListener(name = "invoicing", topics = "invoice", transactional = true)
    void createInvoice() {
      jdbc.update("INSERT INTO note VALUES ('before conflict')");
      assertThatThrownBy(() -> jdbc.update("INSERT INTO invoice VALUES (1)"))
          .isInstanceOf(DataAccessException.class);
      jdbc.update("INSERT INTO note VALUES ('after conflict')");
      onward.publish(Message.to("from.invoicing"));
    }
  }

  record Numbering(JdbcTemplate jdbc) {
    @OnwardListener(name = "numbering", topics = "ticket", transactional = true)
    void next() {
      jdbc.update(
          "INSERT INTO note VALUES (?)",
          jdbc.queryForObject("SELECT count(*) FROM note", String.class));
    }
  }
}

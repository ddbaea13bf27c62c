package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Behaviour that every transaction manager has on PostgreSQL. */
abstract class PostgresTransactionsSuite extends TransactionsSuite {
  PostgresTransactionsSuite() {
    super(TestDatabase.Kind.POSTGRESQL);
  }

  @Test
  void inlineNewTransactionIsIndependentOfPublisher() {
    run(app -> {
      app.rollBack(() -> {
        app.note("lost");
        app.publish("to.own", "audit");
      });
      app.commit(() -> {
        assertThatThrownBy(() -> app.publish("to.own", "bad")).hasRootCauseMessage("bad body");
        app.note("went on");
      });
      assertThat(notes()).containsExactly("own audit", "went on");
      assertThat(app.published()).containsExactly("own audit");
    });
  }

  @Test
  void inMemoryListenerDoesNotRunAfterCaughtDuplicateKey() {
    database.execute("INSERT INTO note VALUES ('existing')");
    run(app -> {
      JdbcTemplate jdbc = app.context().getBean(JdbcTemplate.class);
      Runnable publishAndCatch =
          () -> {
            app.publish("to.memory", "rolled back");
            app.publish("to.durable", "rolled back");
            assertThatThrownBy(() -> jdbc.update("INSERT INTO note VALUES ('existing')"))
                .isInstanceOf(DuplicateKeyException.class);
          };
      if (app.context().getBeanNamesForType(JtaTransactionManager.class).length > 0) {
        assertThatThrownBy(() -> app.commit(publishAndCatch))
            .isInstanceOf(UnexpectedRollbackException.class);
      } else {
        app.commit(publishAndCatch);
      }
      assertThat(app.published()).isEmpty();
      assertThat(notes()).containsExactly("existing");
    });
  }

  @Test
  void publishRaisesSynchronousCommit() {
    run(app -> {
      JdbcTemplate jdbc = app.context().getBean(JdbcTemplate.class);
      app.commit(() -> {
        jdbc.execute("SET LOCAL synchronous_commit = off");
        app.publish("from.service", "synced");
        assertThat(jdbc.queryForObject("SHOW synchronous_commit", String.class)).isEqualTo("on");
      });
    });
  }

  @Test
  void notSupportedPropagationPublishesOutsideSuspendedTransaction() {
    run(app -> {
      app.rollBack(() -> {
        app.publish("from.service", "rolled back");
        app.createTemplate(Propagation.NOT_SUPPORTED)
            .executeWithoutResult(_ -> app.publish("from.service", "standalone"));
      });
      assertThat(app.published()).containsExactly("standalone");
    });
  }

  @Test
  void readCallsWorkInReadOnlyTransaction() {
    run(app -> {
      String messageId = app.publishDelayed();
      Applications.drain(app.context());
      TransactionTemplate readOnly = app.createTemplate(Propagation.REQUIRED);
      readOnly.setReadOnly(true);
      readOnly.executeWithoutResult(_ -> {
        assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
        assertThat(app.getOnward().operations().health().ready()).isTrue();
      });
    });
  }

  @Test
  void foreignTransactionAllowsReadsAndRefusesWrites() {
    try (TestDatabase otherDatabase = new TestDatabase(TestDatabase.Kind.SQLITE)) {
      run(app -> {
        String messageId = app.publishDelayed();
        Applications.drain(app.context());
        new TransactionTemplate(new JdbcTransactionManager(otherDatabase.dataSource()))
            .executeWithoutResult(_ -> {
              assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
              assertThat(app.getOnward().operations().health().ready()).isTrue();
              assertThatThrownBy(() -> app.getOnward().messages().cancel(messageId))
                  .hasMessageContaining("onward.transaction-manager");
              assertThatThrownBy(() -> app.publish("from.service", "refused"))
                  .hasMessageContaining("onward.transaction-manager");
            });
        assertThat(app.published()).isEmpty();
        assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
      });
    }
  }

  @Test
  void publishInsideInnerForeignTransactionFollowsOuterTransaction() {
    try (TestDatabase otherDatabase = new TestDatabase(TestDatabase.Kind.SQLITE)) {
      TransactionTemplate foreign =
          new TransactionTemplate(new JdbcTransactionManager(otherDatabase.dataSource()));
      run(app -> {
        app.rollBack(() -> foreign.executeWithoutResult(_ -> app.publish("to.memory", "lost")));
        app.commit(() -> foreign.executeWithoutResult(_ -> app.publish("to.memory", "kept")));
        assertThat(app.published()).containsExactly("memory kept");
      });
    }
  }
}

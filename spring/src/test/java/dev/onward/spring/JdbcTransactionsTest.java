package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Published;
import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcTransactionsTest extends PostgresTransactionsSuite {
  static class JdbcNotes {
    @Bean
    Notes notes(JdbcTemplate jdbc) {
      return text -> jdbc.update("INSERT INTO note VALUES (?)", text);
    }
  }

  @Override
  ApplicationContextRunner application() {
    return Applications.on(database, pool -> pool.setAutoCommit(false))
        .withUserConfiguration(JdbcNotes.class);
  }

  @Test
  void aCaughtSqlErrorIsNeverReportedAsACommit() {
    run(app -> {
      JdbcTemplate jdbc = new JdbcTemplate(app.context().getBean(DataSource.class));
      Throwable thrown =
          catchThrowable(() ->
              app.context()
                  .getBean(Onward.class)
                  .inTransaction(transaction -> {
                    app.publish("to.durable", "a");
                    assertThat(catchThrowable(() -> jdbc.execute("SELECT * FROM missing")))
                        .isNotNull();
                  }));
      assertThat(app.published()).hasSize(thrown == null ? 1 : 0);
    });
  }

  @Test
  void aRollbackToASavepointTakesBackOnlyWhatWasPublishedSince() {
    run(app -> {
      TransactionTemplate nested =
          new TransactionTemplate(app.context().getBean(PlatformTransactionManager.class));
      nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
      app.commit(() -> {
        app.publish("to.memory", "before");
        nested.executeWithoutResult(status -> {
          app.publish("to.memory", "inside");
          app.publish("to.durable", "inside");
          status.setRollbackOnly();
        });
        app.publish("to.memory", "after");
      });
      assertThat(app.published()).containsExactlyInAnyOrder("memory before", "memory after");
    });
  }

  @Test
  void aPublishInAnotherDatabasesTransactionIsRefusedWithTheRemedy() {
    run(app -> {
      HikariDataSource other = database.pool(config -> {});
      new TransactionTemplate(new JdbcTransactionManager(other))
          .executeWithoutResult(status -> {
            // A query binds a connection to the thread, which is no sign of a transaction
            // on it.
            app.context().getBean(JdbcTemplate.class).execute("SELECT 1");
            assertThatThrownBy(() -> app.publish("from.service", "x"))
                .hasMessageContaining("onward.transaction-manager");
          });
      assertThat(app.published()).isEmpty();
    });
  }

  @Test
  void savepointRollbackRevertsCancelAndRecoversFromSqlError() {
    run(app -> {
      String messageId = app.publishDelayed();
      Applications.drain(app.context());
      app.commit(() -> {
        app.publish("to.memory", "committed");
        assertThatThrownBy(() ->
                app.createTemplate(Propagation.NESTED)
                    .executeWithoutResult(_ -> {
                      app.getOnward().messages().cancel(messageId);
                      app.note("duplicate");
                      app.note("duplicate");
                    }))
            .isInstanceOf(DuplicateKeyException.class);
      });
      assertThat(app.published()).containsExactly("memory committed");
      assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
    });
  }

  @Test
  void readOnlyTransactionRefusesPublish() {
    run(app -> {
      TransactionTemplate readOnly = app.createTemplate(Propagation.REQUIRED);
      readOnly.setReadOnly(true);
      assertThatThrownBy(() -> readOnly.executeWithoutResult(_ -> app.publish("from.service", "x")))
          .isInstanceOf(InvalidException.class)
          .hasMessageContaining("read-only");
      assertThat(app.published()).isEmpty();
    });
  }

  @Test
  void managerWithoutSynchronizationFailsStartup() {
    application()
        .withBean(
            PlatformTransactionManager.class,
            () -> {
              JdbcTransactionManager manager = new JdbcTransactionManager(database.dataSource());
              manager.setTransactionSynchronization(JdbcTransactionManager.SYNCHRONIZATION_NEVER);
              return manager;
            })
        .run(context ->
            assertThat(context).getFailure().hasMessageContaining("SYNCHRONIZATION_NEVER"));
  }

  @Test
  void newTransactionAfterReadOnlyTransactionCanWrite() {
    run(app -> {
      TransactionTemplate readOnly = app.createTemplate(Propagation.REQUIRED);
      readOnly.setReadOnly(true);
      Runnable event = () -> app.publish("to.joined", "event");
      readOnly.executeWithoutResult(_ -> app.context().publishEvent(event));
      assertThat(app.published()).containsExactly("joined event");
    });
  }

  @Test
  void publishOnExplicitConnectionWorksInsideForeignTransaction() {
    try (TestDatabase otherDatabase = new TestDatabase(TestDatabase.Kind.SQLITE)) {
      run(app -> {
        ConnectionCallback<Published> publishAndCommit =
            connection -> {
              Published published =
                  app.getOnward().publish(connection, Message.to("from.service").text("explicit"));
              connection.commit();
              return published;
            };
        new TransactionTemplate(new JdbcTransactionManager(otherDatabase.dataSource()))
            .executeWithoutResult(
                _ -> app.context().getBean(JdbcTemplate.class).execute(publishAndCommit));
        assertThat(app.published()).containsExactly("explicit");
      });
    }
  }
}

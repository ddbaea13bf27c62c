package dev.onward.spring;

import static dev.onward.spring.Applications.eventually;
import static dev.onward.spring.Applications.status;
import static dev.onward.spring.XaApplications.NARAYANA;
import static dev.onward.spring.XaApplications.createRunner;
import static dev.onward.spring.XaApplications.createXaPool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.fixtures.TestDatabase;
import io.agroal.api.AgroalDataSource;
import jakarta.transaction.Transaction;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.UnexpectedRollbackException;

/** Spring's JtaTransactionManager over Narayana, with Agroal's pools. */
class JtaTransactionsTest extends PostgresTransactionsSuite {

  @Override
  ApplicationContextRunner application() {
    return createRunner(() -> createXaPool(database))
        .withUserConfiguration(JdbcTransactionsTest.JdbcNotes.class);
  }

  @Test
  void readCallsLeaveCallerTransactionIntact() {
    run(app -> {
      app.rollBack(() -> {
        app.note("before");
        assertThat(status(app.context(), "durable").paused()).isFalse();
        assertThat(app.getOnward().operations().health().ready()).isTrue();
        app.note("after");
        app.publish("from.service", "lost");
      });
      app.commit(() -> {
        app.note("kept");
        assertThat(status(app.context(), "durable").paused()).isFalse();
        app.publish("from.service", "kept");
      });
      assertThat(notes()).containsExactly("kept");
      assertThat(app.published()).containsExactly("kept");
    });
  }

  @Test
  void aMessageIsTakenBackWhenAnotherDatabaseRefusesToPrepare() {
    try (TestDatabase bank = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
        AgroalDataSource pool = createXaPool(bank)) {
      bank.execute("CREATE TABLE paid (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
      run(app -> {
        Runnable pay =
            () -> {
              app.publish("to.memory", "paid " + bank.number("SELECT COUNT(*) FROM paid"));
              new JdbcTemplate(pool).update("INSERT INTO paid VALUES (7)");
            };
        app.commit(pay);
        assertThatThrownBy(() -> app.commit(pay)).isInstanceOf(UnexpectedRollbackException.class);
        assertThat(app.published()).containsExactly("memory paid 0");
      });
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPublishAfterATimeOutThrows(boolean hasConnection) {
    run(app -> {
      Runnable late =
          () -> {
            if (hasConnection) {
              app.note("lost");
            }
            timeOut();
            assertThat(status(app.context(), "durable").paused()).isFalse();
            assertThatThrownBy(() -> app.publish("from.service", "late"));
          };
      assertThatThrownBy(() -> app.commit(late)).isInstanceOf(UnexpectedRollbackException.class);
      assertThat(app.published()).isEmpty();
    });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void publishJoinsBareUserTransaction(boolean commit) {
    run(app -> {
      assertThatCode(
              () -> {
                NARAYANA.begin();
                try {
                  app.publish("from.service", "bare");
                  app.commit(() -> app.publish("from.service", "annotated"));
                  app.publish("to.memory", "bare");
                } finally {
                  if (commit) {
                    NARAYANA.commit();
                  } else {
                    NARAYANA.rollback();
                  }
                }
              })
          .doesNotThrowAnyException();
      assertThat(app.published())
          .isEqualTo(commit ? List.of("bare", "annotated", "memory bare") : List.of());
    });
  }

  @Test
  void aRunningNodeDeliversOnTheEnlistingPool() {
    application()
        .withUserConfiguration(Service.class, Steps.class)
        .run(context -> {
          App app = new App(context);
          app.commit(() -> app.publish("to.durable", "one"));
          app.publish("to.durable", "two");
          eventually()
              .until(() -> status(context, "durable").unfinished() == 0 && notes().size() == 2);
          assertThat(notes()).containsExactly("durable one", "durable two");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPoolThatDoesNotEnlistStopsTheStart(boolean autoCommit) {
    createRunner(() -> database.pool(pool -> pool.setAutoCommit(autoCommit)))
        .run(context -> assertThat(context).getFailure().hasMessageContaining("an XA pool"));
  }

  /** Rolls the thread's transaction back from another thread, as the manager's reaper does. */
  private static void timeOut() {
    try {
      Transaction transaction = NARAYANA.getTransaction();
      FutureTask<Boolean> reaper =
          new FutureTask<>(() -> {
            transaction.rollback();
            return true;
          });
      new Thread(reaper).start();
      reaper.get();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.State;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;
import jakarta.transaction.Synchronization;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SessionImplementor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.PlatformTransactionManager;

class JpaTransactionsTest extends PostgresTransactionsSuite {
  @Entity(name = "note")
  static class Note {
    @Id String text;
    @Transient Runnable insertCallback = () -> {};

    @PostPersist
    void runInsertCallback() {
      insertCallback.run();
    }
  }

  static class JpaNotes implements Notes {
    @PersistenceContext EntityManager entities;

    @Override
    public void add(String text) {
      Note note = new Note();
      note.text = text;
      entities.persist(note);
    }
  }

  @Override
  ApplicationContextRunner application() {
    return addJpa(Applications.on(database, pool -> pool.setAutoCommit(false)));
  }

  static ApplicationContextRunner addJpa(ApplicationContextRunner runner) {
    return runner
        .withConfiguration(AutoConfigurations.of(HibernateJpaAutoConfiguration.class))
        .withBean(
            PersistenceManagedTypes.class, () -> PersistenceManagedTypes.of(Note.class.getName()))
        .withUserConfiguration(JpaNotes.class);
  }

  @Test
  void aFlushThatFailsAtTheCommitFailsTheAttempt() {
    database.execute("INSERT INTO note VALUES ('durable taken')");
    run(app -> {
      assertThat(app.context().getBean(PlatformTransactionManager.class))
          .isInstanceOf(JpaTransactionManager.class);
      app.publish("to.durable", "taken");
      assertThat(app.published()).isEmpty();
      assertThat(Applications.status(app.context(), "durable").count(State.RETRYING)).isEqualTo(1);
    });
  }

  @Test
  void publishFromEntityCallbackDuringCommitJoinsTransaction() {
    run(app -> {
      Consumer<String> persistAndPublish =
          body -> {
            Note note = new Note();
            note.text = body;
            note.insertCallback = () -> app.publish("from.entity", body);
            getEntityManager(app).persist(note);
          };
      app.commit(() -> persistAndPublish.accept("committed"));
      assertThatThrownBy(() ->
              app.commit(() -> {
                persistAndPublish.accept("rolled back");
                app.note("committed");
              }))
          .isInstanceOf(DataIntegrityViolationException.class);
      assertThat(app.published()).containsExactly("committed");
    });
  }

  @Test
  void publishFromHibernateAfterCompletionCallbackIsStored() {
    run(app -> {
      app.commit(() ->
          getEntityManager(app)
              .unwrap(SessionImplementor.class)
              .getTransaction()
              .registerSynchronization(
                  new Synchronization() {
                    @Override
                    public void beforeCompletion() {}

                    @Override
                    public void afterCompletion(int status) {
                      app.publish("from.callback", "after completion");
                    }
                  }));
      assertThat(app.published()).containsExactly("after completion");
    });
  }

  private static EntityManager getEntityManager(App app) {
    return app.context().getBean(JpaNotes.class).entities;
  }
}

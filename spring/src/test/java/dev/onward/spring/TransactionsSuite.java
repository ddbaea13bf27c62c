package dev.onward.spring;

import static dev.onward.spring.Applications.drain;
import static dev.onward.spring.Applications.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.fixtures.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds with every transaction manager. */
abstract class TransactionsSuite {
  final TestDatabase database;

  /** Writes a row with the technology under test. */
  interface Notes {
    void add(String text);
  }

  TransactionsSuite(TestDatabase.Kind kind) {
    database = new TestDatabase(kind);
    database.execute("CREATE TABLE note (text varchar(100) PRIMARY KEY)");
  }

  abstract ApplicationContextRunner application();

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  static class Service {
    @Transactional
    void inTransaction(Runnable work) {
      work.run();
    }

    @TransactionalEventListener
    void afterCommit(Runnable event) {
      event.run();
    }
  }

  /** Each writes a row and publishes, then fails if the body says so. */
  static class Steps {
    private final Notes notes;
    private final Onward onward;

    Steps(Notes notes, Onward onward) {
      this.notes = notes;
      this.onward = onward;
    }

    @OnwardListener(name = "durable", topics = "to.durable", transactional = true)
    void durable(String body) throws IOException {
      step("durable", body);
    }

    @Transactional
    @OnwardListener(name = "annotated", topics = "to.annotated")
    void annotated(String body, Delivery delivery) throws IOException {
      assertThat(delivery.connection()).isNotNull();
      step("annotated", body);
    }

    @OnwardListener(
        name = "memory",
        topics = "to.memory",
        mode = Mode.IN_MEMORY,
        transactional = true)
    void memory(String body) throws IOException {
      step("memory", body);
    }

    @OnwardListener(name = "joined", topics = "to.joined", mode = Mode.INLINE_JOINED)
    void joined(String body) throws IOException {
      step("joined", body);
    }

    @OnwardListener(name = "own", topics = "to.own", mode = Mode.INLINE_NEW_TRANSACTION)
    void own(String body) throws IOException {
      step("own", body);
    }

    private void step(String name, String body) throws IOException {
      notes.add(name + " " + body);
      onward.publish(Message.to("from." + name).text(name + " " + body));
      if (body.equals("bad")) {
        throw new IOException("bad body");
      }
    }
  }

  /** The running application, as a test uses it. */
  record App(ApplicationContext context) {
    void publish(String topic, String body) {
      context.getBean(Onward.class).publish(Message.to(topic).text(body));
    }

    Onward getOnward() {
      return context.getBean(Onward.class);
    }

    /** Publishes a message that is due in an hour, and returns its id. */
    String publishDelayed() {
      return getOnward().publish(Message.to("to.durable").delay(Duration.ofHours(1))).id();
    }

    State getState(String messageId) {
      return getOnward().messages().status(messageId).orElseThrow().deliveries().getFirst().state();
    }

    TransactionTemplate createTemplate(Propagation propagation) {
      TransactionTemplate template =
          new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
      template.setPropagationBehavior(propagation.value());
      return template;
    }

    void note(String text) {
      context.getBean(Notes.class).add(text);
    }

    void commit(Runnable work) {
      context.getBean(Service.class).inTransaction(work);
    }

    void rollBack(Runnable work) {
      assertThatThrownBy(() ->
              commit(() -> {
                work.run();
                throw new IllegalStateException("changed my mind");
              }))
          .hasMessage("changed my mind");
    }

    List<String> published() {
      drain(context);
      return context.getBean(Onward.class).messages().tail("from.*", 100, null).items().stream()
          .map(StoredMessage::text)
          .toList();
    }
  }

  void run(Consumer<App> test) {
    Applications.manual(application())
        .withUserConfiguration(Service.class, Steps.class)
        .run(context -> test.accept(new App(context)));
  }

  List<String> notes() {
    return database.column("SELECT text FROM note ORDER BY text");
  }

  @Test
  void aPublishCommitsAndRollsBackWithItsTransactionalMethod() {
    run(app -> {
      app.commit(() -> {
        app.note("kept");
        app.publish("from.service", "kept");
      });
      app.rollBack(() -> {
        app.note("lost");
        app.publish("from.service", "lost");
      });
      assertThat(app.published()).containsExactly("kept");
      assertThat(notes()).containsExactly("kept");
    });
  }

  @Test
  void aTransactionalListenersWritesAndMessagesCommitOnlyIfItSucceeds() {
    run(app -> {
      List<String> listeners = List.of("annotated", "durable", "memory");
      for (String listener : listeners) {
        app.publish("to." + listener, "good");
        app.publish("to." + listener, "bad");
      }
      assertThat(app.published())
          .containsExactlyInAnyOrder("annotated good", "durable good", "memory good");
      assertThat(notes()).containsExactly("annotated good", "durable good", "memory good");
      assertThat(listeners)
          .allSatisfy(
              name -> assertThat(status(app.context(), name).count(State.RETRYING)).isEqualTo(1));
    });
  }

  @Test
  void anInMemoryListenerRunsOnlyOnceItsPublisherHasCommitted() {
    run(app -> {
      app.rollBack(() -> app.publish("to.memory", "lost"));
      app.commit(() -> app.publish("to.memory", "kept"));
      assertThat(notes()).isEmpty();
      assertThat(app.published()).containsExactly("memory kept");
    });
  }

  @Test
  void aJoinedListenerSharesItsPublishersFateEvenIfThePublisherCatches() {
    run(app -> {
      app.commit(() -> app.publish("to.joined", "kept"));
      assertThat(notes()).containsExactly("joined kept");
      app.rollBack(() -> app.publish("to.joined", "lost"));
      assertThatThrownBy(() ->
              app.commit(() -> {
                app.note("publisher");
                assertThatThrownBy(() -> app.publish("to.joined", "bad"))
                    .hasRootCauseMessage("bad body");
              }))
          .isInstanceOf(UnexpectedRollbackException.class);

      assertThat(app.published()).containsExactly("joined kept");
      assertThat(notes()).containsExactly("joined kept");
    });
  }

  @Test
  void aPublishFromACallbackAfterTheCommitIsNotLost() {
    run(app -> {
      app.commit(() -> {
        app.note("first");
        app.context().publishEvent((Runnable) () -> app.publish("from.event", "event"));
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void beforeCommit(boolean readOnly) {
                app.publish("from.callback", "before");
              }

              @Override
              public void afterCommit() {
                app.publish("from.callback", "after");
              }
            });
      });
      assertThat(app.published()).containsExactlyInAnyOrder("before", "after", "event");
    });
  }

  @Test
  void cancelCommitsAndRollsBackWithTransaction() {
    run(app -> {
      String messageId = app.publishDelayed();
      drain(app.context());

      app.rollBack(() -> app.getOnward().messages().cancel(messageId));
      drain(app.context());
      assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);

      app.commit(() -> app.getOnward().messages().cancel(messageId));
      drain(app.context());
      assertThat(app.getState(messageId)).isEqualTo(State.CANCELLED);
    });
  }

  @Test
  void beforeCommitCallsRollBackWithTransaction() {
    run(app -> {
      String messageId = app.publishDelayed();
      drain(app.context());
      TransactionSynchronization failingCallback =
          new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
              app.publish("from.callback", "rolled back");
              app.getOnward().messages().cancel(messageId);
              throw new IllegalStateException("validation failed");
            }
          };

      assertThatThrownBy(() ->
              app.commit(
                  () -> TransactionSynchronizationManager.registerSynchronization(failingCallback)))
          .hasMessage("validation failed");

      assertThat(app.published()).isEmpty();
      assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
    });
  }

  @Test
  void afterCommitListenerCancelsMessageOfCommittedTransaction() {
    run(app -> {
      List<String> messageIds = new ArrayList<>();
      app.commit(() -> {
        String messageId = app.publishDelayed();
        messageIds.add(messageId);
        app.context().publishEvent((Runnable) () -> app.getOnward().messages().cancel(messageId));
      });
      assertThat(app.getState(messageIds.getFirst())).isEqualTo(State.CANCELLED);
    });
  }

  @Test
  void supportsPropagationJoinsOnlyExistingTransaction() {
    run(app -> {
      TransactionTemplate supports = app.createTemplate(Propagation.SUPPORTS);
      app.rollBack(() -> supports.executeWithoutResult(_ -> app.publish("from.service", "joined")));
      supports.executeWithoutResult(status -> {
        app.publish("from.service", "standalone");
        status.setRollbackOnly();
      });
      assertThat(app.published()).containsExactly("standalone");
    });
  }

  @Test
  void publishFromTransactionalMethodInEventListenerIsStored() {
    run(app -> {
      // With JDBC and JPA, the inner method joins the transaction that has already committed.
      Runnable event = () -> app.commit(() -> app.publish("from.event", "event"));
      app.commit(() -> app.context().publishEvent(event));
      assertThat(app.published()).containsExactly("event");
    });
  }

  @Test
  void joinedListenerRunsInNewTransactionAfterCommit() {
    run(app -> {
      app.commit(() -> {
        app.note("publisher");
        app.context().publishEvent((Runnable) () -> app.publish("to.joined", "event"));
      });
      assertThat(app.published()).containsExactly("joined event");
      assertThat(notes()).containsExactly("joined event", "publisher");
    });
  }
}

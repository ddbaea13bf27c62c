package dev.onward.spring;

import static dev.onward.spring.Applications.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Inbox;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.TargetType;
import dev.onward.UnavailableException;
import dev.onward.fixtures.TestDatabase;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.node.ObjectNode;

/** Spring's test framework pauses a cached context while another is in use, and restarts it. */
class ContextPauseTest {
  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
  private final List<String> events = new CopyOnWriteArrayList<>();

  record JobListener(String contextName, List<String> events) {
    @OnwardListener(name = "jobs", topics = "job")
    void handleJob() {
      events.add(contextName);
    }
  }

  private ApplicationContextRunner createRunner(String contextName) {
    return Applications.on(database)
        .withBean(JobListener.class, () -> new JobListener(contextName, events));
  }

  @Test
  void pausedContextTakesNoDeliveriesUntilRestart() {
    createRunner("first")
        .run(first -> {
          Onward firstNode = first.getBean(Onward.class);
          first.pause();
          assertThatThrownBy(() -> firstNode.publish(Message.to("job")))
              .isInstanceOf(UnavailableException.class);
          createRunner("second")
              .run(second -> {
                second.getBean(Onward.class).publish(Collections.nCopies(200, Message.to("job")));
                eventually().until(() -> events.size() == 200);
                assertThat(events).containsOnly("second");

                events.clear();
                second.pause();
                first.restart();
                firstNode.publish(Collections.nCopies(200, Message.to("job")));
                eventually().until(() -> events.size() == 200);
                assertThat(events).containsOnly("first");
              });
        });
  }

  @Test
  void restartKeepsViewsAndProgrammaticHandlers() {
    createRunner("first")
        .run(context -> {
          Onward onward = context.getBean(Onward.class);
          Subscriptions subscriptions = onward.as("operator").subscriptions();
          Inbox inbox = onward.inbox("webhook");
          for (String name : List.of("kept", "deleted")) {
            subscriptions.put(
                Subscription.named(name)
                    .topics("order")
                    .handle(String.class, (_, _) -> events.add(name)));
          }
          subscriptions.delete("deleted", false);

          context.pause();
          context.restart();

          inbox.once("1", transaction -> transaction.publish(Message.to("order")));
          eventually().until(() -> events.contains("kept"));
          assertThatThrownBy(() -> subscriptions.pause("deleted"))
              .isInstanceOf(NotFoundException.class);
        });
  }

  @Test
  void targetTypeBeanIsClosedOnlyWithContext() {
    createRunner("first")
        .withBean(TargetType.class, () -> new RecordingTargetType(events))
        .withPropertyValues(
            "onward.subscriptions.export.topics=order",
            "onward.subscriptions.export.target.type=recording")
        .run(context -> {
          context.pause();
          context.restart();
          context.getBean(Onward.class).publish(Message.to("order"));
          eventually().until(() -> events.contains("sent"));
        });
    assertThat(events).containsExactly("sent", "closed");
  }

  record RecordingTargetType(List<String> events) implements TargetType {
    @Override
    public String name() {
      return "recording";
    }

    @Override
    public ObjectNode prepare(ObjectNode given, ObjectNode stored) {
      return given;
    }

    @Override
    public ObjectNode mask(ObjectNode stored) {
      return stored;
    }

    @Override
    public Sender open(Subscription subscription, int maxBody) {
      return _ -> {
        events.add("sent");
        return CompletableFuture.completedFuture(Outcome.done());
      };
    }

    @Override
    public void close() {
      events.add("closed");
    }
  }
}

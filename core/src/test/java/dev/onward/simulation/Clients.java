package dev.onward.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Settlement;
import dev.onward.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Publishers, pull consumers and callers of callbacks. */
final class Clients {
  /** Longer than each subscription's {@code ackTimeout}. */
  private static final Duration EXTENSION = Duration.ofSeconds(20);

  private final Simulation world;
  private final Dice dice;
  private final int keys;
  private final List<Delivery> owed = new ArrayList<>();
  private final List<String> ids = new ArrayList<>();
  private final Map<String, String> bodiesById = new HashMap<>();
  private int published;

  Clients(Simulation world) {
    this.world = world;
    dice = world.dice;
    keys = dice.oneOf(List.of(1, 2, 4, 12));
  }

  List<String> getPublishedIds() {
    return ids;
  }

  String getBody(String messageId) {
    return bodiesById.get(messageId);
  }

  void publish(Host host) {
    int messageCount = dice.oneOf(List.of(1, 1, 2, 4, 9));
    if (dice.percent(40)) {
      publishInTransaction(host, messageCount);
    } else if (dice.percent(25)) {
      // These share a commit, so one that the database refuses must be isolated from the others.
      for (int left = dice.between(1, 3); left > 0; left--) {
        publishAsynchronously(host, dice.between(1, 2));
      }
    } else {
      publishDirectly(host, messageCount);
    }
  }

  void publishDirectly(Host host, int messageCount) {
    List<Message> messages = createMessages(host, messageCount, "directly");
    BiConsumer<List<Published>, Throwable> checkResult = offerMessages(host, messages);
    try {
      checkResult.accept(host.onward.publish(messages), null);
    } catch (InvalidException | UnavailableException e) {
      checkResult.accept(null, e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A pull that fails has nothing to settle.
  void pull(Host host) {
    for (Account account : List.copyOf(world.books.accounts())) {
      if (account.plan.kind() == Plan.Kind.PULL) {
        host.onward
            .subscriptions()
            .pull(
                account.plan.name(),
                dice.between(1, 6),
                Duration.ofMillis(dice.oneOf(List.of(0, 1_500))))
            .thenAccept(deliveries ->
                deliveries.forEach(delivery -> {
                  world.attempts.end(world.attempts.start(host, List.of(delivery)));
                  owe(delivery);
                }));
      }
    }
  }

  /** Notes a delivery whose answer is to come by its receipt. */
  void owe(Delivery delivery) {
    owed.add(delivery);
  }

  /** Gives one of the answers that are owed, and returns whether there was one. */
  boolean settle(Host host) {
    if (owed.isEmpty()) {
      return false;
    }
    Delivery delivery = dice.removeOne(owed);
    long position = Attempts.position(delivery);
    TransactionMode mode = TransactionMode.draw(world, host);
    Outcome outcome;
    if (mode == TransactionMode.ROLLBACK) {
      outcome = dice.oneOf(List.of(Outcome.done(), Outcome.park(CommandChecker.ROLLED_BACK_ERROR)));
      world.note(host + " settles " + delivery.subscription() + " " + position + " and rolls back");
      owe(delivery);
    } else {
      outcome = world.outcome(host);
      world.attempts.answer(delivery, outcome);
    }
    Account account = world.books.of(delivery.subscription());
    Runnable check = account == null ? null : account.commands.prepareSettlement(position);
    Settlement.Result result =
        mode.call(host, () -> host.onward.subscriptions().settle(delivery.receipt(), outcome));
    world.note(host + " settles it: " + result + ", " + mode);
    if (account != null && result == Settlement.Result.APPLIED) {
      mode.runWhenApplied(world, account, check);
    }
    return true;
  }

  /** Extends an attempt's wait for its callback, before the target's response defers it. */
  void extendEarly(Attempts.Call call, Delivery delivery) {
    if (world.attempts.isStale(call) || !Attempts.isLeased(call)) {
      return;
    }
    long position = Attempts.position(delivery);
    Runnable check =
        call.account.commands.prepareExtension(
            position, world.now - world.mostSkew + EXTENSION.toMillis());
    world.note(call.host + " extends " + delivery.subscription() + " " + position);
    call.host
        .onward
        .subscriptions()
        .settle(delivery.receipt(), Outcome.deferred().after(EXTENSION));
    world.books.check();
    if (Attempts.isLeased(call)) {
      check.run();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The simulation records a failed check itself.
  private void publishAsynchronously(Host host, int messageCount) {
    List<Message> messages = createMessages(host, messageCount, "asynchronously");
    BiConsumer<List<Published>, Throwable> checkResult = offerMessages(host, messages);
    host.onward.publishAsync(messages).whenComplete(checkResult);
  }

  private void publishInTransaction(Host host, int messageCount) {
    TransactionMode mode = dice.percent(25) ? TransactionMode.ROLLBACK : TransactionMode.COMMIT;
    List<Message> messages = createMessages(host, messageCount, "in a transaction, " + mode);
    if (mode == TransactionMode.COMMIT) {
      world.books.publishes.offered(messages);
    }
    recordAcknowledgement(messages, mode.call(host, () -> host.onward.publish(messages)));
  }

  /** Returns the check of a direct publish's result, which only its own values may decide. */
  private BiConsumer<List<Published>, Throwable> offerMessages(Host host, List<Message> messages) {
    boolean marked = messages.stream().anyMatch(message -> RefusedValues.isMarked(message.body()));
    int connectionFailureCount = host.connectionFailureCount;
    if (!marked) {
      world.books.publishes.offered(messages);
    }
    return (answers, failure) -> {
      boolean disconnected =
          host.dead || host.closing || host.connectionFailureCount > connectionFailureCount;
      boolean expected =
          switch (failure) {
            case null -> !marked;
            case InvalidException _ -> marked;
            default -> failure instanceof UnavailableException && disconnected;
          };
      world.require(
          expected, () -> "a publish with marked=" + marked + " ended with failure=" + failure);
      if (failure == null) {
        recordAcknowledgement(messages, answers);
      } else {
        world.note(host + ": the publish fails with " + failure.getClass().getSimpleName());
      }
    };
  }

  private void recordAcknowledgement(List<Message> messages, List<Published> answers) {
    world.books.publishes.acknowledged(messages);
    for (int index = 0; index < answers.size(); index++) {
      ids.add(answers.get(index).id());
      bodiesById.put(ids.getLast(), "message " + new String(messages.get(index).body(), UTF_8));
    }
  }

  private List<Message> createMessages(Host host, int messageCount, String description) {
    List<Message> messages =
        Stream.generate(() -> createMessage(host)).limit(messageCount).toList();
    world.note(host + " publishes up to message " + published + " " + description);
    return messages;
  }

  private Message createMessage(Host host) {
    String marker =
        world.strikes(Fault.REFUSED_MESSAGE, host) ? " " + RefusedValues.BODY_MARKER : "";
    Message message = Message.to(dice.oneOf(Plan.TOPICS)).text(++published + marker);
    message = dice.percent(85) ? message.key("key" + dice.between(1, keys)) : message;
    message = dice.percent(15) ? message.idempotencyKey("once" + published) : message;
    message = dice.percent(8) ? message.delay(Duration.ofMillis(dice.between(1, 4_000))) : message;
    return dice.percent(8) ? message.ttl(Duration.ofMillis(dice.between(500, 4_000))) : message;
  }
}

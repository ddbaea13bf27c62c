package dev.onward.bench.peers;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Onward with default settings. Its subscriptions are paused until it is told to consume. */
final class OnwardContender implements Contender {
  private static final String TOPIC = "order.placed";

  private final Database database;
  private final Onward onward;
  private final List<String> names = new ArrayList<>();

  OnwardContender(Trial trial, Store store, Job job, ObjIntConsumer<byte[]> handler)
      throws IOException, SQLException {
    database = trial.database(store);
    if (store == Store.POSTGRESQL) {
      database.execute(Orders.TABLE);
    }
    onward = trial.closing(database.onward().start());
    for (int i = 0; i < job.copies(); i++) {
      int consumer = i;
      String name = "consumer-" + i;
      onward
          .subscriptions()
          .put(
              Subscription.named(name)
                  .topics(TOPIC)
                  .handle(byte[].class, (body, delivery) -> handler.accept(body, consumer)));
      onward.subscriptions().pause(name);
      names.add(name);
    }
  }

  private static Message message(byte[] body) {
    return Message.to(TOPIC).bytes(body);
  }

  @Override
  public void publish(List<byte[]> bodies) {
    onward.publish(bodies.stream().map(OnwardContender::message).toList());
  }

  @Override
  public void publishOne(byte[] body) {
    if (database.store() == Store.SQLITE) {
      onward.publish(message(body));
      return;
    }
    onward.inTransaction(transaction -> {
      Orders.insert(transaction.connection(), body);
      transaction.publish(message(body));
    });
  }

  @Override
  public void consume() {
    names.forEach(onward.subscriptions()::resume);
  }

  @Override
  public long unfinished() {
    return onward.subscriptions().list(names.size(), null).items().stream()
        .mapToLong(SubscriptionStatus::unfinished)
        .sum();
  }
}

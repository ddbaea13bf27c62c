package dev.onward.bench.chaos;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.UnavailableException;
import dev.onward.bench.chaos.Journal.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes one stream, by each route in turn, and records what it was told. */
record Producer(Onward onward, Journal journal, int stream, int rate, AtomicBoolean publishing)
    implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Producer.class);
  private static final int TRANSFERS_A_SECOND = 15;

  private enum Route {
    DIRECT,
    /** With idempotency keys, and sent again until it is acknowledged. */
    REPEATED,
    COMMITTED,
    ROLLED_BACK
  }

  private static final class ChangeOfMind extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  @Override
  public void run() {
    Random random = new Random(stream);
    boolean transfers = new Numbered(stream, 0).isTransfer();
    double each = 1e9 / (transfers ? TRANSFERS_A_SECOND : rate / (Numbered.STREAMS - 1.0));
    for (int first = 0; publishing.get(); ) {
      Route route = random.nextInt(10) == 0 ? Route.ROLLED_BACK : Route.values()[random.nextInt(3)];
      int count = 1 + random.nextInt(transfers ? 3 : Math.max(1, rate / 4));
      long next = System.nanoTime() + (long) (count * each);
      Kind told;
      do {
        told = publish(route, first, count);
        journal.append(told, stream, first, count);
        LockSupport.parkNanos(told == Kind.REFUSED ? 100_000_000 : next - System.nanoTime());
      } while (told == Kind.REFUSED && route == Route.REPEATED);
      first += count;
    }
  }

  private Kind publish(Route route, int first, int count) {
    List<Message> messages = new ArrayList<>();
    for (int number = first; number < first + count; number++) {
      Message message = new Numbered(stream, number).message();
      messages.add(
          route == Route.REPEATED ? message.idempotencyKey(stream + "-" + number) : message);
    }
    try {
      if (route == Route.DIRECT || route == Route.REPEATED) {
        onward.publish(messages);
      } else {
        onward.inTransaction(transaction -> {
          transaction.publish(messages);
          if (route == Route.ROLLED_BACK) {
            throw new ChangeOfMind();
          }
        });
      }
      return Kind.ACKNOWLEDGED;
    } catch (ChangeOfMind e) {
      return Kind.ROLLED_BACK;
    } catch (UnavailableException e) {
      LOG.warn("A publish was refused: {}", e.getMessage());
      return route == Route.ROLLED_BACK ? Kind.ROLLED_BACK : Kind.REFUSED;
    } catch (RuntimeException e) {
      LOG.error("A publish failed, and not as unavailable", e);
      Runtime.getRuntime().halt(1);
      throw e;
    }
  }
}

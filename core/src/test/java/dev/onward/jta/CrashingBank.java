package dev.onward.jta;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.fixtures.Narayana;
import java.time.Duration;
import java.util.concurrent.Phaser;

/** A process that dies when a publisher and a handler have each prepared, and neither committed. */
final class CrashingBank {
  static final int EXIT = 42;
  private static final Phaser PREPARED = new Phaser(2);

  private CrashingBank() {}

  public static void main(String[] arguments) throws Exception {
    Narayana.keepLogIn(arguments[0]);
    Bank bank = new Bank(arguments[1], arguments[2]);
    Onward onward =
        bank.builder()
            .subscribe(
                JtaTransactionsIT.BOOKING
                    .timeout(Duration.ofMinutes(5))
                    .handle(
                        String.class,
                        (body, delivery) -> {
                          bank.transactionManager
                              .getTransaction()
                              .enlistResource(new Fuse(CrashingBank::haltWithTheOther));
                          bank.record("booked " + body);
                        }))
            .start();
    onward.publish(Message.to("payment.made").text("first"));

    bank.transactionManager.begin();
    bank.transactionManager
        .getTransaction()
        .enlistResource(new Fuse(CrashingBank::haltWithTheOther));
    bank.record("paid second");
    onward.publish(Message.to("payment.made").text("second"));
    bank.transactionManager.commit();
  }

  private static void haltWithTheOther() {
    PREPARED.arriveAndAwaitAdvance();
    Runtime.getRuntime().halt(EXIT);
  }
}

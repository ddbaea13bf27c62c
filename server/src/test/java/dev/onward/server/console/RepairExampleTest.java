package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.Subscription;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java in docs/repair.md. */
class RepairExampleTest {
  @Test
  void findsEditsRetriesAndReplays(@TempDir Path folder) {
    Queue<String> billed = new ConcurrentLinkedQueue<>();
    Subscription billing =
        Subscription.named("billing")
            .topics("order.placed")
            .decide(
                String.class,
                (body, delivery) -> {
                  if (delivery.idempotencyKey().equals(delivery.id())) {
                    return Outcome.park("unknown currency");
                  }
                  billed.add(body);
                  return Outcome.done();
                });
    try (Onward onward = Onward.builder(folder.resolve("shop.db")).subscribe(billing).start()) {
      onward.publish(
          Message.to("order.placed").text("{\"customer\": {\"id\": 42}, \"in\": \"EURO\"}"));
      onward.publish(Message.to("order.placed").text("{}"));
      Shop.until(() -> onward.parked().count(ParkedFilter.ALL) == 2);

      ParkedDeliveries parked = onward.as("on-call").parked();
      ParkedFilter ofBilling = ParkedFilter.ALL.subscription("billing");
      Parked one = parked.search(ofBilling.field("customer.id", "42"), 1, null).items().get(0);

      String fixed = one.message().text().replace("EURO", "EUR");
      parked.retry(one.id(), Parked.Edit.ofBody(fixed.getBytes(UTF_8)));

      List<Long> progress = new ArrayList<>();
      long retried = parked.retryAll(ofBilling, true, progress::add);
      Shop.until(() -> billed.size() == 2);
      assertThat(billed).containsExactlyInAnyOrder(fixed, "{}");

      Instant since = Instant.now().minus(Duration.ofHours(2));
      long replayed = onward.subscriptions().replay("billing", since, null, false);

      assertThat(retried).isOne();
      assertThat(progress).endsWith(1L);
      assertThat(replayed).isEqualTo(2);
    }
  }
}

package dev.onward.server.cli;

import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says, once each, what there is to notice as the demo's shop runs into trouble. */
final class DemoStory {
  private final Onward onward;
  private final Shell shell;
  private final Set<String> told = new HashSet<>();
  private @Nullable Parked broken;

  DemoStory(Onward onward, Shell shell) {
    this.onward = onward;
    this.shell = shell;
  }

  void step() {
    onward.subscriptions().get("billing").ifPresent(this::billing);
    onward.subscriptions().get("warehouse").ifPresent(this::warehouse);
  }

  private void billing(SubscriptionStatus billing) {
    if (billing.count(State.RETRYING) > 0 && told.add("retry")) {
      shell.printLines(
          """

          Retries: billing answers 500 now and then, and Onward tries those orders again.
            onward status --watch\
          """);
    }
    if (broken == null && billing.count(State.PARKED) > 0) {
      onward
          .parked()
          .search(ParkedFilter.ALL.subscription("billing"), 1, null)
          .items()
          .forEach(this::parked);
    }
    if (broken != null && isDelivered(broken) && told.add("repair")) {
      shell.printLines("\nRepaired: billing took the edited order. The original stays on record.");
    }
  }

  private void parked(Parked parked) {
    broken = parked;
    shell.printLines(
        """

        Parked: billing refused an order whose amount is not a number. The others go on.
        Repair it in the console, or with:
          onward parked show %s
          onward parked edit %s --body '%s'\
        """
            .formatted(
                parked.id(),
                parked.id(),
                parked
                    .message()
                    .text()
                    .replaceFirst("\"(\\d+),50\"", "$1.50")
                    .replace("'", "'\\''")));
  }

  private boolean isDelivered(Parked parked) {
    return onward.messages().status(parked.message().id()).stream()
        .flatMap(message -> message.deliveries().stream())
        .anyMatch(each -> each.subscription().equals("billing") && each.state() == State.DELIVERED);
  }

  private void warehouse(SubscriptionStatus warehouse) {
    if (warehouse.breaker() == SubscriptionStatus.Breaker.OPEN && told.add("open")) {
      shell.printLines(
          "\nBreaker open: the warehouse is down. Its orders wait, and it gets only probes.");
    }
    if (told.contains("open")
        && warehouse.breaker() == SubscriptionStatus.Breaker.CLOSED
        && told.add("closed")) {
      shell.printLines("\nBreaker closed: the warehouse is back, and gets the orders that waited.");
    }
  }
}

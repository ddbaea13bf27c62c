package dev.onward.server.console.view;

import dev.onward.Parked;
import dev.onward.Subscription;
import org.jspecify.annotations.Nullable;

/** The addresses of the console's pages. */
public final class Links {
  private Links() {}

  public static String subscription(String name) {
    return "/subscriptions/" + Params.encode(name);
  }

  public static String message(String id) {
    return "/messages/" + Params.encode(id);
  }

  public static String parked(String id) {
    return "/parked/" + Params.encode(id);
  }

  public static String parkedOf(String subscription) {
    return Params.NONE.with("subscription", subscription).link("/parked");
  }

  public static String group(@Nullable String subscription, Parked.Reason reason, String cause) {
    return Params.NONE
        .with("subscription", subscription)
        .with("reason", Show.word(reason))
        .with("cause", cause)
        .link("/parked");
  }

  /** The form for a message that this subscription would take. */
  public static String testMessage(Subscription subscription) {
    return Params.NONE.with("for", subscription.name()).link("/new/message");
  }
}

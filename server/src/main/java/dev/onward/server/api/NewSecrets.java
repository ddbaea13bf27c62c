package dev.onward.server.api;

import dev.onward.Fields;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.Target;
import dev.onward.http.HttpTargetType;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Saves a subscription, and finds the signing secrets that were made for it, to show them once. */
public final class NewSecrets {
  private NewSecrets() {}

  /**
   * What a save did.
   *
   * @param created whether the subscription is new
   * @param secrets those that were neither given nor stored before
   */
  public record Put(boolean created, List<String> secrets) {
    @Override
    public String toString() {
      return created ? "created" : "updated";
    }
  }

  /** Calls {@link Subscriptions#put}. */
  public static Put put(Subscriptions subscriptions, Subscription given) {
    List<String> masksBefore =
        subscriptions
            .get(given.name())
            .map(status -> secrets(status.subscription().target().settings()))
            .orElse(List.of());
    Subscriptions.Saved saved = subscriptions.put(given);
    Target target = saved.subscription().target();
    try (HttpTargetType http = new HttpTargetType()) {
      boolean made =
          target.type().equals(http.name())
              && secrets(given.target().settings()).isEmpty()
              && (saved.created() || !masksBefore.equals(secrets(http.mask(target.settings()))));
      return new Put(saved.created(), made ? secrets(target.settings()) : List.of());
    }
  }

  private static List<String> secrets(ObjectNode settings) {
    return Fields.of("target", settings.retain("secrets"), "secrets")
        .texts("secrets")
        .orElse(List.of());
  }
}

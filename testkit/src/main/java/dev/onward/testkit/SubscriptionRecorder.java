package dev.onward.testkit;

import static java.util.Objects.requireNonNull;

import dev.onward.ManualOnward;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.Target;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records the subscriptions that are put on a node, which returns neither handlers nor secrets. */
final class SubscriptionRecorder {
  private final Map<String, Subscription> subscriptionsByName = new HashMap<>();

  /** Returns a view of {@code node} that records the result of each put. */
  ManualOnward wrap(ManualOnward node) {
    return createProxy(ManualOnward.class, node);
  }

  void recordSubscription(Subscription subscription) {
    // A put without a handler changes the policy of a Java subscription and keeps its code.
    subscriptionsByName.merge(
        subscription.name(),
        subscription,
        (previous, next) ->
            next.code().handler() == null && next.target().equals(Target.JAVA)
                ? previous.withJson(next.toJson())
                : next);
  }

  Map<String, Subscription> getSubscriptions() {
    return Map.copyOf(subscriptionsByName);
  }

  private <T> T createProxy(Class<T> type, T target) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().equals("equals")) {
                return isSameObject(proxy, requireNonNull(arguments)[0]);
              }
              try {
                return inspectResult(method.invoke(target, arguments));
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            }));
  }

  private @Nullable Object inspectResult(@Nullable Object result) {
    switch (result) {
      case Subscriptions subscriptions -> {
        return createProxy(Subscriptions.class, subscriptions);
      }
      case Subscriptions.Saved saved -> recordSubscription(saved.subscription());
      case List<?> items -> items.forEach(this::inspectResult);
      case null, default -> {}
    }
    return result;
  }

  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  private static boolean isSameObject(Object first, @Nullable Object second) {
    return first == second;
  }
}

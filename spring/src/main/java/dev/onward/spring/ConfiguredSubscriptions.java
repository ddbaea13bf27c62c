package dev.onward.spring;

import dev.onward.InvalidException;
import dev.onward.Subscription;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Joins the subscriptions that the code declares with those that the properties do. */
final class ConfiguredSubscriptions {
  private ConfiguredSubscriptions() {}

  static List<Subscription> of(List<Subscription> inCode, Map<String, Policy> policies) {
    // A variable cannot spell charge-card, so Spring binds its policy under chargecard too.
    Map<String, Map.Entry<String, Policy>> byLooseName = new LinkedHashMap<>();
    for (Map.Entry<String, Policy> entry : policies.entrySet()) {
      byLooseName.merge(loose(entry.getKey()), entry, (a, b) -> isVariable(a.getKey()) ? b : a);
    }
    Map<String, Subscription> all = new LinkedHashMap<>();
    for (Subscription subscription : inCode) {
      Map.Entry<String, Policy> entry = byLooseName.get(loose(subscription.name()));
      Subscription configured =
          entry == null ? subscription : override(subscription, entry.getValue());
      if (all.put(subscription.name(), configured) != null) {
        throw new InvalidException(subscription + " is declared twice; rename one");
      }
    }
    inCode.forEach(subscription -> byLooseName.remove(loose(subscription.name())));
    for (Map.Entry<String, Policy> entry : byLooseName.values()) {
      if (entry.getValue().target() == null) {
        throw new InvalidException(
            "onward.subscriptions."
                + entry.getKey()
                + " has no listener and no target; give it a"
                + " target, or use a name among "
                + all.keySet());
      }
      all.put(entry.getKey(), entry.getValue().applyTo(Subscription.named(entry.getKey())));
    }
    for (Subscription subscription : all.values()) {
      if (subscription.topics().isEmpty()) {
        throw new InvalidException(
            subscription
                + ": topics is missing; add it to the listener, or under onward.subscriptions."
                + subscription.name());
      }
    }
    return List.copyOf(all.values());
  }

  private static Subscription override(Subscription subscription, Policy policy) {
    if (policy.target() != null && subscription.code().handler() != null) {
      throw new InvalidException(subscription + " has both a listener and a target; keep one");
    }
    return policy.applyTo(subscription);
  }

  private static boolean isVariable(String name) {
    return name.equals(loose(name));
  }

  private static String loose(String name) {
    return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
  }
}

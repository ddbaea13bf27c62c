package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Subscription;
import dev.onward.Topics;
import java.util.List;

/**
 * Who holds a token, and what it allows.
 *
 * @param id names the token without giving it away, and differs when a token is made again
 * @param name the token's name, under which its actions are recorded
 * @param scopes among {@code admin}, {@code read}, {@code publish:PATTERN} and {@code
 *     consume:SUBSCRIPTION}
 */
public record Caller(String id, String name, List<String> scopes) {
  private static final String PUBLISH = "publish:";
  private static final String CONSUME = "consume:";

  /** Checks the scopes. */
  public Caller {
    scopes = List.copyOf(scopes);
    for (String scope : scopes) {
      if (scope.startsWith(PUBLISH)) {
        Topics.checkPattern("scopes", scope.substring(PUBLISH.length()));
      } else if (scope.startsWith(CONSUME)) {
        Subscription.named(scope.substring(CONSUME.length()));
      } else if (!scope.equals("admin") && !scope.equals("read")) {
        throw new InvalidException(
            "scopes has "
                + Limits.quote(scope)
                + "; use admin, read, publish:PATTERN or consume:SUBSCRIPTION");
      }
    }
  }

  /** Whether it may do everything. */
  public boolean isAdmin() {
    return scopes.contains("admin");
  }

  /** Whether it may look at messages, subscriptions, parked deliveries and metrics. */
  public boolean canRead() {
    return isAdmin() || scopes.contains("read");
  }

  /** Whether it may publish on any topic at all. */
  public boolean canPublish() {
    return isAdmin() || scopes.stream().anyMatch(scope -> scope.startsWith(PUBLISH));
  }

  /** Whether it may publish on the topic, or have a reply published there. */
  public boolean canPublish(String topic) {
    if (isAdmin()) {
      return true;
    }
    for (String scope : scopes) {
      if (scope.startsWith(PUBLISH) && Topics.matches(scope.substring(PUBLISH.length()), topic)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it may pull and settle the subscription's deliveries. */
  public boolean canConsume(String subscription) {
    return isAdmin() || scopes.contains(CONSUME + subscription);
  }
}

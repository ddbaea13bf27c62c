package dev.onward.server.console.view;

import dev.onward.Attempt;
import dev.onward.Operations;
import dev.onward.StoredMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A step in a message's timeline.
 *
 * @param detail an error or a response
 * @param original the message before an edit
 * @param download where the original's body is, or empty
 */
public record Event(
    Instant at,
    String tone,
    String title,
    String note,
    @Nullable String detail,
    @Nullable StoredMessage original,
    String download) {
  /** At the same instant an action comes before the attempt that it caused, so add it first. */
  public static final Comparator<Event> OLDEST_FIRST = Comparator.comparing(Event::at);

  public static Event published(StoredMessage message) {
    return new Event(
        message.publishedAt(), "info", "Published", "to " + message.topic(), null, null, "");
  }

  public static List<Event> attempts(String subscription, List<Attempt> attempts) {
    return attempts.stream().map(attempt -> attempt(subscription, attempt)).toList();
  }

  public static List<Event> actions(String messageId, List<Operations.Action> actions) {
    List<Event> events = new ArrayList<>();
    for (Operations.Action action : actions) {
      String title =
          action.original() != null
              ? "Edited and retried"
              : switch (action.action()) {
                case "parked.retry" -> "Retried";
                case "parked.discard" -> "Discarded";
                case "message.cancel" -> "Cancelled";
                case "message.cancelRequested" -> "Cancellation requested";
                default -> action.action();
              };
      String download = Links.message(messageId) + "/originals/" + events.size();
      events.add(
          new Event(
              action.at(),
              "info",
              title,
              "by "
                  + action.actor()
                  + (action.action().equals("message.cancelRequested")
                      ? " · the attempt in progress may succeed, but is not retried"
                      : ""),
              null,
              action.original(),
              download));
    }
    return events;
  }

  private static Event attempt(String subscription, Attempt attempt) {
    String note =
        subscription
            + (attempt.status() == 0 ? "" : " · status " + attempt.status())
            + " · "
            + Show.count(attempt.duration().toMillis())
            + " ms";
    Condition said =
        switch (attempt.outcome()) {
          case DONE -> new Condition("Delivered", "good", "");
          case RETRY -> new Condition("Attempt failed", "warn", "");
          case UNAVAILABLE -> new Condition("Target unavailable", "warn", "");
          case PARK -> new Condition("Rejected", "bad", "");
          case DEFERRED -> new Condition("Accepted, to call back", "info", "");
        };
    return new Event(attempt.at(), said.tone(), said.label(), note, attempt.detail(), null, "");
  }
}

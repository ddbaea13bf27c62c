package dev.onward.shared;

import dev.onward.Topics;
import dev.onward.model.Composer;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Progress;
import dev.onward.model.Rejection;
import dev.onward.store.ParkedTable;
import dev.onward.store.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The messages on system topics. One is made only if a subscription wants it. */
public final class Events {
  private static final int SAMPLE = 10;

  private Events() {}

  /**
   * Parks deliveries, and returns an event for each cause. A parked event makes no event of its
   * own, so they cannot loop.
   */
  public static List<Entry> park(
      Context context,
      Sql sql,
      @Nullable Definition definition,
      List<Rejection> rejections,
      long now) {
    List<Entry> events = new ArrayList<>();
    long id = definition == null ? ParkedTable.NO_SUBSCRIPTION : definition.id();
    ParkedTable.insert(sql, id, rejections, now)
        .forEach((cause, members) -> {
          List<Entry> entries =
              members.stream()
                  .map(member -> member.task().entry())
                  .filter(entry -> definition == null || !Topics.isSystem(entry.topic()))
                  .toList();
          if (!entries.isEmpty() && wanted(context, Topics.PARKED)) {
            ObjectNode details =
                Composer.object()
                    .put("reason", cause.reason().name().toLowerCase(Locale.ROOT))
                    .put("cause", cause.text())
                    .put("count", entries.size());
            entries.stream()
                .limit(SAMPLE)
                .map(Entry::id)
                .forEach(details.putArray("messageIds")::add);
            events.add(
                context
                    .composer()
                    .event(
                        Topics.PARKED,
                        definition == null ? null : definition.name(),
                        details,
                        now));
          }
        });
    return events;
  }

  /** The event for a breaker's change. A subscription to system topics makes none. */
  public static Optional<Entry> breaker(
      Context context, Definition definition, Progress progress, long now) {
    String topic = progress.breaker.isOpen() ? Topics.BREAKER_OPENED : Topics.BREAKER_CLOSED;
    if (!wanted(context, topic)
        || definition.subscription().topics().stream().anyMatch(Topics::isSystem)) {
      return Optional.empty();
    }
    return Optional.of(
        context
            .composer()
            .event(
                topic,
                definition.name(),
                Composer.object().put("lastError", progress.lastError),
                now));
  }

  private static boolean wanted(Context context, String topic) {
    return !context.catalog().onTopic(topic).isEmpty();
  }
}

package dev.onward;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a person who runs Onward needs to know and do. */
public interface Operations {
  /** Whether this node's latest use of the database worked. It does not block. */
  boolean ready();

  /** The state of the store as a whole. It does not throw when the database is out of reach. */
  Health health();

  /** The largest body that this node accepts, in bytes. */
  int maxBody();

  /** Operators' actions, newest first. They are kept for a year. */
  Page<Action> actions(int limit, @Nullable String after);

  /** The actions on one message, oldest first. */
  List<Action> actionsOn(String messageId);

  /** Records an action that was taken outside the engine, such as the making of a token. */
  void record(String action, String subject);

  /**
   * Copies a live SQLite store, consistently, to a file that does not exist yet.
   *
   * @throws InvalidException on PostgreSQL, which has {@code pg_dump}
   */
  void backup(Path file);

  /**
   * The state of a store.
   *
   * @param ready whether publishes can be stored
   * @param problems what needs attention, a sentence each
   * @param published how many messages were ever stored
   * @param unrouted how many kept messages no subscription has taken
   * @param invalid how many messages are parked under no subscription: as invalid or unrouted
   * @param outboxLag the age of the oldest committed outbox row
   */
  record Health(
      boolean ready,
      List<String> problems,
      long published,
      long unrouted,
      long invalid,
      Duration outboxLag) {}

  /**
   * Something that an operator did.
   *
   * @param at when
   * @param actor who, as given to {@link Onward#as}
   * @param action what, such as {@code parked.retry}
   * @param subject to what
   * @param original the message as it was before an edit
   */
  record Action(
      Instant at, String actor, String action, String subject, @Nullable StoredMessage original) {}
}

package dev.onward.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The engine counts time in milliseconds since 1970. */
public final class Times {
  /** Later than any time, and safe to add a duration to. Stored as NULL. */
  public static final long NEVER = Long.MAX_VALUE / 2;

  private Times() {}

  public static @Nullable Long orNull(long time) {
    return time >= NEVER ? null : time;
  }

  public static @Nullable Instant instant(long time) {
    return time >= NEVER ? null : Instant.ofEpochMilli(time);
  }
}

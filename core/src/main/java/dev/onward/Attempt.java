package dev.onward;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One try of a delivery.
 *
 * @param at when it started
 * @param duration how long it took
 * @param outcome what it said
 * @param status the target's status code, or 0
 * @param detail the start of its error or of the target's response
 */
public record Attempt(
    Instant at, Duration duration, Outcome.Kind outcome, int status, @Nullable String detail) {}

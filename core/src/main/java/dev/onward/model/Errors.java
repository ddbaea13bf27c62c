package dev.onward.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an exception means, and how an error is kept and grouped. */
public final class Errors {
  private static final int MAX_ERROR = 8_000;
  private static final int MAX_SUMMARY = 500;
  private static final int MAX_CAUSE = 80;
  private static final int FRAMES = 8;
  private static final Pattern HTTP_STATUS = Pattern.compile("HTTP \\d{3}\\b");
  private static final Pattern VARYING =
      Pattern.compile(
          "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\b[\\w-]*\\d[\\w-]*(?:[.:,]\\d[\\w-]*)*");
  private static final List<Class<? extends Throwable>> UNAVAILABLE =
      List.of(
          UnavailableException.class,
          TimeoutException.class,
          SocketException.class,
          SocketTimeoutException.class,
          UnknownHostException.class,
          ClosedChannelException.class,
          SQLTransientConnectionException.class,
          SQLNonTransientConnectionException.class,
          SQLTimeoutException.class);

  private Errors() {}

  /** The outcome of an attempt that threw. The whole chain of causes counts, and parking wins. */
  public static Outcome classify(Throwable thrown, Subscription.Code code) {
    List<Throwable> chain = chain(thrown);
    String error = describe(chain);
    if (chain.stream().anyMatch(cause -> isAny(cause, code.parkOn()))) {
      return Outcome.park(error);
    }
    return chain.stream()
            .anyMatch(cause -> isUnavailable(cause) || isAny(cause, code.unavailableOn()))
        ? Outcome.unavailable(error)
        : Outcome.retry(error);
  }

  /** An error as it is stored: cut to size, and free of what a database refuses. */
  public static String clean(String error) {
    return cut(error, MAX_ERROR);
  }

  /** The start of an error or response, without a stack trace. */
  public static String summary(String detail) {
    int trace = detail.indexOf("\n\tat ");
    return cut(trace < 0 ? detail : detail.substring(0, trace), MAX_SUMMARY);
  }

  /** The start of an error on one line, as it may stand in a log. */
  public static String getFirstLine(String error) {
    return summary(error).strip().lines().findFirst().orElse("").replaceAll("\\p{Cc}", " ");
  }

  /** What errors that differ only in ids and numbers have in common. An HTTP status stays. */
  public static String cause(String error) {
    String line = getFirstLine(error);
    Matcher status = HTTP_STATUS.matcher(line);
    int kept = status.lookingAt() ? status.end() : 0;
    String cause = line.substring(0, kept) + VARYING.matcher(line.substring(kept)).replaceAll("#");
    String start =
        cut(cause, cause.chars().allMatch(c -> c < 128) ? 3 * MAX_CAUSE : MAX_CAUSE).strip();
    return start.isEmpty() ? "(no error text)" : start;
  }

  private static boolean isUnavailable(Throwable cause) {
    // HTTP clients have time-out and connection exceptions of their own, and core depends on none.
    String name = cause.getClass().getSimpleName();
    return isAny(cause, UNAVAILABLE)
        || name.endsWith("TimeoutException")
        || name.endsWith("ConnectException")
        || (cause instanceof SQLException sql
            && String.valueOf(sql.getSQLState()).matches("08.*|57P0."));
  }

  private static boolean isAny(Throwable cause, List<Class<? extends Throwable>> types) {
    return types.stream().anyMatch(type -> type.isInstance(cause));
  }

  private static List<Throwable> chain(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable cause = thrown; cause != null && chain.size() < 32; cause = cause.getCause()) {
      if (cause.getCause() == null
          || !(cause instanceof CompletionException || cause instanceof ExecutionException)) {
        chain.add(cause);
      }
    }
    return chain;
  }

  private static String describe(List<Throwable> chain) {
    StringBuilder text =
        new StringBuilder(
            chain.stream()
                .map(cause -> cut(cause.toString(), 2_000))
                .collect(Collectors.joining("\nCaused by: ")));
    Stream.of(chain.get(chain.size() - 1).getStackTrace())
        .takeWhile(frame -> !frame.getClassName().startsWith("dev.onward.work."))
        .limit(FRAMES)
        .forEach(frame -> text.append("\n\tat ").append(frame));
    return clean(text.toString());
  }

  private static String cut(String text, int length) {
    String start = text.length() > length ? text.substring(0, length - 1) + "…" : text;
    return new String(start.replace('\0', '\uFFFD').getBytes(UTF_8), UTF_8);
  }
}

package dev.onward.server.cli;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.CoreConstants;
import ch.qos.logback.core.LayoutBase;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes an event with its logging context, such as the message's id. Users' data cannot start a
 * line of its own or reach a terminal as control characters.
 */
final class LogLayout extends LayoutBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private final Format format;

  enum Format {
    TEXT,
    JSON
  }

  LogLayout(Format format) {
    this.format = format;
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    String time = TIME.format(event.getInstant());
    Map<String, String> context = new TreeMap<>(event.getMDCPropertyMap());
    String trace = ThrowableProxyUtil.asString(event.getThrowableProxy());
    if (format == Format.JSON) {
      ObjectNode json =
          Json.object()
              .put("time", time)
              .put("level", event.getLevel().toString())
              .put("logger", event.getLoggerName())
              .put("message", event.getFormattedMessage())
              .put("exception", trace.isEmpty() ? null : trace);
      context.forEach((name, value) -> json.putIfAbsent(name, json.stringNode(value)));
      return Text.line(Json.given(json).toString()) + CoreConstants.LINE_SEPARATOR;
    }
    StringBuilder line = new StringBuilder(time);
    line.append(String.format(" %-5s ", event.getLevel())).append(event.getFormattedMessage());
    context.forEach((name, value) -> line.append(' ').append(name).append('=').append(value));
    return Stream.concat(
            Stream.of(line.toString()), trace.lines().map(part -> "  " + part.replace("\t", "  ")))
        .map(part -> Text.line(part) + CoreConstants.LINE_SEPARATOR)
        .collect(Collectors.joining());
  }
}

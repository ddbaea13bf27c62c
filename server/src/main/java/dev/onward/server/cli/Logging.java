package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import java.util.logging.LogManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the process's logs to standard error. */
final class Logging {
  private Logging() {}

  /** The level applies to Onward's own loggers. Libraries report only trouble, and no secrets. */
  static void start(LogLayout.Format format, org.slf4j.event.Level level) {
    // The PostgreSQL driver's own warnings quote the URL, with its password.
    LogManager.getLogManager().reset();
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setLayout(new LogLayout(format));
    encoder.setCharset(UTF_8);
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();
    Level own = Level.convertAnSLF4JLevel(level);
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(own == Level.ERROR ? own : Level.WARN);
    context.getLogger("com.zaxxer.hikari").setLevel(Level.ERROR);
    // Kafka's clients warn at each try to reconnect, where Onward says once that a broker is down.
    context.getLogger("org.apache.kafka").setLevel(Level.ERROR);
    context.getLogger("dev.onward").setLevel(own);
  }
}

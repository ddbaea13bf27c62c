package dev.onward.http;

import dev.onward.Message;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Holds a spool to its size limit, by the pages in use in its file. Free pages are used again. */
final class SpoolSpace {
  /** About what a message takes beyond its body and headers. */
  private static final int OVERHEAD_BYTES = 200;

  private static final String USED =
      "SELECT (page_count - freelist_count) * page_size"
          + " FROM pragma_page_count, pragma_freelist_count, pragma_page_size";

  private final Path file;
  private final long limit;
  private final Connection connection;
  private long reserved;

  SpoolSpace(Path file, long limit) {
    this.file = file;
    this.limit = limit;
    try {
      connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
    } catch (SQLException e) {
      throw unreadable(e);
    }
  }

  /** Runs the publish if there is room for its messages. */
  <T> T holding(List<Message> messages, Supplier<T> publish) {
    long bytes = messages.stream().mapToLong(SpoolSpace::size).sum();
    reserve(bytes);
    try {
      return publish.get();
    } finally {
      synchronized (this) {
        reserved -= bytes;
      }
    }
  }

  synchronized void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw unreadable(e);
    }
  }

  private synchronized void reserve(long bytes) {
    if (bytes > limit) {
      throw new TooLargeException(
          "the publish is "
              + bytes
              + " bytes, over the spool's limit of "
              + limit
              + "; split it or raise the limit");
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(USED)) {
      row.next();
      long used = row.getLong(1) + reserved;
      if (used + bytes > limit) {
        throw new UnavailableException(
            "the spool "
                + file
                + " is full ("
                + used
                + " of "
                + limit
                + " bytes), so nothing was stored; let it reach the server, discard its parked messages or raise its limit");
      }
      reserved += bytes;
    } catch (SQLException e) {
      throw unreadable(e);
    }
  }

  private static long size(Message message) {
    long size = OVERHEAD_BYTES + (long) message.body().length;
    for (Map.Entry<String, String> header : message.headers().entrySet()) {
      size += header.getKey().length() + header.getValue().length();
    }
    return size;
  }

  private UnavailableException unreadable(SQLException e) {
    return new UnavailableException("the spool " + file + " cannot be read: " + e.getMessage(), e);
  }
}

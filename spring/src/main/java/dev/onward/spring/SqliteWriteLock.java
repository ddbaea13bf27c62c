package dev.onward.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * SQLite's driver begins the next transaction as part of each commit or rollback. With {@code
 * transaction_mode=IMMEDIATE} that takes the write lock again, and a publish from one of Spring's
 * completion callbacks would wait for its own thread.
 */
final class SqliteWriteLock {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteWriteLock.class);

  private final DataSource dataSource;
  private volatile boolean otherDatabase;

  SqliteWriteLock(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  static boolean isSqlite(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("SQLite");
  }

  /** Replaces the empty transaction on the thread's connection with a deferred one. */
  void release() {
    if (otherDatabase) {
      return;
    }
    try {
      Connection connection = DataSourceUtils.doGetConnection(dataSource);
      try {
        otherDatabase = !isSqlite(connection);
        if (!otherDatabase && !connection.getAutoCommit()) {
          try (Statement statement = connection.createStatement()) {
            statement.executeUpdate("ROLLBACK; BEGIN DEFERRED");
          }
        }
      } finally {
        DataSourceUtils.releaseConnection(connection, dataSource);
      }
    } catch (SQLException | RuntimeException e) {
      // The application's transaction has completed, and must not be reported as failed.
      LOG.debug("Could not release SQLite's write lock after a transaction", e);
    }
  }
}

package dev.onward.spring;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.UnavailableException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * A small pool for the node's own statements. A thread keeps its connection in {@code afterCommit},
 * with open-in-view and in a suspended transaction. If such threads exhausted a pool that the node
 * shared, they would wait for the node while the node waited for them.
 */
final class DedicatedPool extends DelegatingDataSource implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 4;

  private final HikariDataSource applicationPool;
  private final HikariDataSource pool;

  private DedicatedPool(HikariDataSource applicationPool, HikariDataSource pool) {
    super(pool);
    this.applicationPool = applicationPool;
    this.pool = pool;
  }

  /** Copies the settings of a HikariCP pool. Returns null on SQLite, whose file the node opens. */
  static @Nullable DedicatedPool copyOf(DataSource hikariPool) {
    HikariDataSource applicationPool = (HikariDataSource) hikariPool;
    try (Connection connection = applicationPool.getConnection()) {
      if (SqliteWriteLock.isSqlite(connection)) {
        return null;
      }
    } catch (SQLException e) {
      throw new UnavailableException("the database is unavailable: " + e.getMessage(), e);
    }
    HikariDataSource pool = new HikariDataSource();
    applicationPool.copyStateTo(pool);
    pool.setPoolName(applicationPool.getPoolName() + "-onward");
    pool.setMaximumPoolSize(Math.min(MAX_CONNECTIONS, applicationPool.getMaximumPoolSize()));
    pool.setMinimumIdle(0);
    if (pool.getCredentialsProvider() == null) {
      // The application may rotate the credentials of its pool at run time.
      pool.setCredentialsProvider(applicationPool::getCredentials);
    }
    return new DedicatedPool(applicationPool, pool);
  }

  @Override
  public Connection getConnection() throws SQLException {
    if (applicationPool.isClosed()) {
      throw new SQLException("pool " + applicationPool.getPoolName() + " is closed", "08003");
    }
    return pool.getConnection();
  }

  @Override
  public void close() {
    pool.close();
  }
}

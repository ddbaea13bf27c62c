package dev.onward.transaction;

import dev.onward.InvalidException;
import dev.onward.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** A transaction that its caller runs on a connection of its own. Its end cannot be seen. */
public record CallerScope(Connection connection) implements Transactions.Scope {

  /** Refuses a connection that has no transaction. */
  public static CallerScope of(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new InvalidException(
          "the connection is in autocommit, so it has no transaction to join; call setAutoCommit(false) first,"
              + " or leave the connection out");
    }
    return new CallerScope(connection);
  }

  @Override
  public void afterCompletion(Consumer<Boolean> action) {}

  @Override
  public void setRollbackOnly() {}
}

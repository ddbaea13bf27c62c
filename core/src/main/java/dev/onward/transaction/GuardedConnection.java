package dev.onward.transaction;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection lent to a user's code, which must not end the transaction that it belongs to. Its
 * statements and results lead back to it, and not to the driver's connection.
 */
final class GuardedConnection {
  private static final Set<String> REFUSED = Set.of("commit", "rollback", "close", "abort");

  private final @Nullable LastWrites last;
  private volatile boolean expired;
  final Connection proxy;

  GuardedConnection(Connection connection, @Nullable LastWrites last) {
    this.last = last;
    proxy = (Connection) guard(Connection.class, connection, null);
  }

  static Connection unwrap(Connection connection) throws SQLException {
    return Proxy.isProxyClass(connection.getClass())
            && Proxy.getInvocationHandler(connection) instanceof Guard guard
        ? guard.connection()
        : connection;
  }

  void expire() {
    expired = true;
  }

  private Object guard(Class<?> type, Object target, @Nullable Object parent) {
    return Proxy.newProxyInstance(
        GuardedConnection.class.getClassLoader(), new Class<?>[] {type}, new Guard(target, parent));
  }

  private void checkOpen() throws SQLException {
    if (expired) {
      throw new SQLException("the transaction that this connection belonged to has ended");
    }
  }

  private static boolean setsSavepoint(String name, Object @Nullable [] arguments) {
    return name.equals("setSavepoint")
        || (arguments != null
            && arguments[0] instanceof String sql
            && sql.stripLeading().regionMatches(true, 0, "SAVEPOINT", 0, 9));
  }

  private static void check(String name, Object @Nullable [] arguments) throws SQLException {
    boolean toSavepoint = name.equals("rollback") && arguments != null;
    boolean autoCommit =
        name.equals("setAutoCommit") && arguments != null && (Boolean) arguments[0];
    if ((REFUSED.contains(name) && !toSavepoint) || autoCommit) {
      throw new SQLException(
          name
              + " is refused: Onward ends this transaction. Return to commit, or throw to roll back");
    }
  }

  /** Stands for the connection, or for something that its parent gave. */
  private final class Guard implements InvocationHandler {
    private final Object target;
    private final @Nullable Object parent;

    Guard(Object target, @Nullable Object parent) {
      this.target = target;
      this.parent = parent;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
    public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments)
        throws Throwable {
      String name = method.getName();
      if (name.equals("equals")) {
        return arguments != null && self == arguments[0];
      }
      if (method.getDeclaringClass() != Object.class && (parent == null || !name.equals("close"))) {
        checkOpen();
        if (parent == null) {
          check(name, arguments);
        }
      }
      if (last != null && setsSavepoint(name, arguments)) {
        last.savepointSet();
      }
      if (last != null && !name.equals("close") && !name.equals("cancel")) {
        last.flush();
      }
      try {
        Object result = method.invoke(target, arguments);
        return result == null ? null : lend(self, method, result);
      } catch (InvocationTargetException e) {
        throw requireNonNull(e.getCause());
      }
    }

    Connection connection() throws SQLException {
      checkOpen();
      return (Connection) target;
    }

    private Object lend(Object self, Method method, Object result) {
      Class<?> type = method.getReturnType();
      if (type == Connection.class) {
        return proxy;
      }
      if (type == Statement.class && parent instanceof Statement) {
        return parent;
      }
      if (Statement.class.isAssignableFrom(type)
          || type == ResultSet.class
          || type == DatabaseMetaData.class) {
        return guard(type, result, self);
      }
      if (last != null
          && (method.getName().equals("unwrap")
              || result instanceof Array
              || result instanceof ResultSet)) {
        last.expose();
      }
      return result;
    }
  }
}

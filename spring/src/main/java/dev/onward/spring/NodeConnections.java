package dev.onward.spring;

import static java.util.Objects.requireNonNull;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import java.lang.reflect.Method;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.util.ReflectionUtils;

/**
 * The two sources of a node's connections: the application's transactions, and a data source for
 * the node's own statements. The second never depends on the calling thread's transaction or
 * tenant.
 */
final class NodeConnections implements AutoCloseable {
  private final SpringTransactions transactions;
  private final DataSource nodeDataSource;
  private final @Nullable DedicatedPool dedicatedPool;

  NodeConnections(
      DataSource applicationDataSource,
      @Nullable DataSource configuredNodeDataSource,
      PlatformTransactionManager manager) {
    // Spring's managers bind a transaction's connection to the target of this proxy.
    DataSource transactional =
        applicationDataSource instanceof TransactionAwareDataSourceProxy proxy
            ? requireNonNull(proxy.getTargetDataSource())
            : applicationDataSource;
    transactions = new SpringTransactions(manager, transactional);
    DataSource pool =
        configuredNodeDataSource != null ? configuredNodeDataSource : resolvePool(transactional);
    if (manager instanceof JtaTransactionManager jta) {
      UnenlistedDataSource.checkEnlistment(transactional, jta);
      dedicatedPool = null;
      nodeDataSource = new UnenlistedDataSource(pool, jta);
    } else {
      // By name, because an application may exclude HikariCP.
      boolean hikari = pool.getClass().getName().equals("com.zaxxer.hikari.HikariDataSource");
      dedicatedPool =
          hikari && configuredNodeDataSource == null ? DedicatedPool.copyOf(pool) : null;
      nodeDataSource = dedicatedPool != null ? dedicatedPool : pool;
    }
  }

  OnwardBuilder createBuilder() {
    return Onward.builder(nodeDataSource).transactions(transactions);
  }

  @Override
  public void close() {
    if (dedicatedPool != null) {
      dedicatedPool.close();
    }
  }

  /** Removes Spring's proxies, and pins a router to the target that it selects at start. */
  private static DataSource resolvePool(DataSource dataSource) {
    return switch (dataSource) {
      case TransactionAwareDataSourceProxy proxy ->
          resolvePool(requireNonNull(proxy.getTargetDataSource()));
      case LazyConnectionDataSourceProxy proxy ->
          resolvePool(requireNonNull(proxy.getTargetDataSource()));
      case AbstractRoutingDataSource router -> resolvePool(getCurrentTarget(router));
      default -> dataSource;
    };
  }

  private static DataSource getCurrentTarget(AbstractRoutingDataSource router) {
    // The method is protected: subclasses that add tenants at run time override it.
    Method method =
        requireNonNull(
            ReflectionUtils.findMethod(
                AbstractRoutingDataSource.class, "determineTargetDataSource"));
    ReflectionUtils.makeAccessible(method);
    return (DataSource) requireNonNull(ReflectionUtils.invokeMethod(method, router));
  }
}

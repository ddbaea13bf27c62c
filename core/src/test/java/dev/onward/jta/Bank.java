package dev.onward.jta;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.postgresql.xa.PGXADataSource;

/** An application with Narayana and two databases: Onward's, and a ledger. */
final class Bank implements AutoCloseable {
  final TransactionManager transactionManager =
      com.arjuna.ats.jta.TransactionManager.transactionManager();
  final HikariDataSource plainPool = new HikariDataSource();
  final AgroalDataSource xaPool;
  private final AgroalDataSource ledger;

  Bank(String onwardUrl, String ledgerUrl) throws SQLException {
    plainPool.setJdbcUrl(onwardUrl);
    plainPool.setMinimumIdle(0);
    xaPool = xaPool(onwardUrl);
    ledger = xaPool(ledgerUrl);
  }

  OnwardBuilder builder() {
    OnwardBuilder builder =
        Onward.builder(plainPool).transactions(new JtaTransactions(transactionManager, xaPool));
    return builder;
  }

  void record(String entry) throws SQLException {
    try (Connection connection = ledger.getConnection();
        PreparedStatement insert = connection.prepareStatement("INSERT INTO entry VALUES (?)")) {
      insert.setString(1, entry);
      insert.executeUpdate();
    }
  }

  private AgroalDataSource xaPool(String url) throws SQLException {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .connectionPoolConfiguration(pool ->
                pool.maxSize(10)
                    .transactionIntegration(
                        new NarayanaTransactionIntegration(
                            transactionManager, new TransactionSynchronizationRegistryImple()))
                    .connectionFactoryConfiguration(factory ->
                        factory.connectionProviderClass(PGXADataSource.class).jdbcUrl(url))));
  }

  @Override
  public void close() {
    ledger.close();
    xaPool.close();
    plainPool.close();
  }
}

package dev.onward.spring;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.onward.fixtures.Narayana;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TestDatabase;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.postgresql.xa.PGXADataSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.transaction.jta.JtaTransactionManager;

/** Applications with Spring's JtaTransactionManager over Narayana, and Agroal's pools. */
final class XaApplications {
  static final TransactionManager NARAYANA = startNarayana();

  private XaApplications() {}

  private static TransactionManager startNarayana() {
    Path logDirectory = Programs.temporaryFolder("narayana");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Programs.delete(logDirectory)));
    Narayana.keepLogIn(logDirectory.toString());
    return com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  static ApplicationContextRunner createRunner(Supplier<DataSource> pool) {
    return new ApplicationContextRunner()
        .withBean("dataSource", DataSource.class, pool)
        .withBean(JtaTransactionManager.class, () -> new JtaTransactionManager(NARAYANA))
        .withConfiguration(
            AutoConfigurations.of(
                OnwardAutoConfiguration.class,
                JdbcTemplateAutoConfiguration.class,
                TransactionAutoConfiguration.class));
  }

  static AgroalDataSource createXaPool(TestDatabase database) {
    AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .connectionPoolConfiguration()
        .maxSize(10)
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                NARAYANA, new TransactionSynchronizationRegistryImple()))
        .connectionFactoryConfiguration()
        .connectionProviderClass(PGXADataSource.class)
        .jdbcUrl(database.url());
    try {
      return AgroalDataSource.from(settings);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

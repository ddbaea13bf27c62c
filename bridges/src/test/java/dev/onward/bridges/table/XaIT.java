package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Retry;
import dev.onward.bridges.Source;
import dev.onward.fixtures.Narayana;
import dev.onward.jta.JtaTransactions;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/** Inline rows from one database into Onward's PostgreSQL, under Narayana. */
class XaIT {
  private static TransactionManager manager;

  @BeforeAll
  static void startNarayana(@TempDir Path log) {
    Narayana.keepLogIn(log.toString());
    manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  abstract static class Across extends InlineSuite {
    private final Shop books = new Shop(Shop.Kind.POSTGRESQL, folder);
    private final List<AgroalDataSource> pools = new ArrayList<>();

    @Override
    Shop books() {
      return books;
    }

    @Override
    OnwardBuilder builder() {
      return Onward.builder(books.pool).transactions(new JtaTransactions(manager, xaPool(books)));
    }

    @Override
    Source.Opener opener(TableSource source) {
      return source.in(xaPool(shop));
    }

    private DataSource xaPool(Shop database) {
      Class<?> driver =
          database.kind == Shop.Kind.MARIADB ? MariaDbDataSource.class : PGXADataSource.class;
      AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
      settings
          .connectionPoolConfiguration()
          .maxSize(5)
          .transactionIntegration(
              new NarayanaTransactionIntegration(
                  manager, new TransactionSynchronizationRegistryImple()))
          .connectionFactoryConfiguration()
          .connectionProviderClass(driver)
          .jdbcUrl(database.url);
      try {
        pools.add(AgroalDataSource.from(settings));
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      return pools.get(pools.size() - 1);
    }

    @AfterEach
    @Override
    void stop() {
      super.stop();
      pools.forEach(AgroalDataSource::close);
      books.close();
    }

    @Test
    void aRowStaysWhenTheOtherDatabaseRefusesToPrepare() throws SQLException {
      books.execute(
          "ALTER TABLE invoices ADD UNIQUE (id) DEFERRABLE INITIALLY DEFERRED",
          "INSERT INTO invoices VALUES (1)");
      shop.execute("INSERT INTO orders VALUES (1, 'a', 0), (2, 'b', 0)");
      sources.run("orders", "table", source(Retry.fixed(Duration.ofHours(1))));
      awaitInvoices(numbers(1, 2));
      shop.awaitNone("orders WHERE id = 2 AND sent = 0");
      assertThat(calls).containsExactly(1, 2);
      assertThat(shop.column("SELECT id FROM orders WHERE sent = 0")).containsExactly("1");
    }
  }

  @Nested
  class FromPostgres extends Across {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.POSTGRESQL;
    }
  }

  @Nested
  class FromMariaDb extends Across {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.MARIADB;
    }
  }
}

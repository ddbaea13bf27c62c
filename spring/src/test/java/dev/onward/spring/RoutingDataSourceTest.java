package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** The application routes a tenant's threads to a database that has Onward's tables too. */
class RoutingDataSourceTest {
  private static final ScopedValue<String> TENANT = ScopedValue.newInstance();

  @AutoClose private final TestDatabase store = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
  @AutoClose private final TestDatabase tenant = new TestDatabase(TestDatabase.Kind.POSTGRESQL);

  @BeforeEach
  void installTenantTables() {
    Onward.builder(tenant.dataSource()).startManual().close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void callsOutsideTransactionReachNodeStore(boolean wrapped) {
    runAsTenant(
        wrapped,
        app -> {
          String messageId = app.publishDelayed();
          Applications.drain(app.context());
          assertThat(app.getOnward().messages().cancel(messageId)).isEqualTo(1);
          app.getOnward().subscriptions().pause("jobs");
          assertThat(app.getState(messageId)).isEqualTo(State.CANCELLED);
        });
    assertThat(store.number("SELECT count(*) FROM onward_log")).isPositive();
    assertThat(tenant.number("SELECT count(*) FROM onward_log")).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tenantTransactionReadsNodeStoreAndRefusesWrites(boolean wrapped) {
    runAsTenant(
        wrapped,
        app -> {
          String messageId = app.publishDelayed();
          Applications.drain(app.context());
          app.commit(() -> {
            assertThat(app.getState(messageId)).isEqualTo(State.SCHEDULED);
            assertThat(app.getOnward().operations().health().ready()).isTrue();
          });
          assertThatThrownBy(() -> app.commit(app::publishDelayed))
              .isInstanceOf(InvalidException.class);
          assertThatThrownBy(() -> app.commit(() -> app.getOnward().messages().cancel(messageId)))
              .isInstanceOf(InvalidException.class);
        });
    assertThat(tenant.number("SELECT count(*) FROM onward_outbox")).isZero();
  }

  @Test
  void transactionOfTenantWithoutTablesReadsNodeStore() {
    tenant.execute("DROP TABLE onward_meta");
    runAsTenant(
        false,
        app ->
            app.commit(() -> assertThat(app.getOnward().subscriptions().get("jobs")).isPresent()));
  }

  /** With {@code wrapped}, the router is behind a lazy proxy and its targets are not HikariCP. */
  private void runAsTenant(boolean wrapped, Consumer<TransactionsSuite.App> test) {
    AbstractRoutingDataSource router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return TENANT.orElse("shared");
          }
        };
    DataSource storePool =
        wrapped ? new DelegatingDataSource(store.dataSource()) {} : store.dataSource();
    router.setTargetDataSources(Map.of("shared", storePool, "acme", tenant.dataSource()));
    router.initialize();
    Applications.manual(
            Applications.createRunner(
                () -> wrapped ? new LazyConnectionDataSourceProxy(router) : router))
        .withUserConfiguration(TransactionsSuite.Service.class)
        .withPropertyValues(
            "onward.subscriptions.jobs.topics=to.durable",
            "onward.subscriptions.jobs.target.type=pull")
        .run(context ->
            ScopedValue.where(TENANT, "acme")
                .run(() -> test.accept(new TransactionsSuite.App(context))));
  }
}

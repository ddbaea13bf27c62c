package dev.onward.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.Narayana;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.xa.PGXADataSource;

class JtaTransactionsIT {
  static final Subscription BOOKING =
      Subscription.named("booking")
          .topics("payment.made")
          .transactional()
          .retry(Retry.fixed(Duration.ofMinutes(1)));
  private static final Message PAYMENT = Message.to("payment.made").text("7");
  @TempDir static Path log;

  private final Postgres server = Postgres.shared();
  private final String onwardUrl = server.url(server.createDatabase());
  private final String ledgerUrl = server.url(server.createDatabase());
  private final AtomicReference<Duration> ahead = new AtomicReference<>(Duration.ZERO);
  private final List<String> received = new CopyOnWriteArrayList<>();
  private Bank bank;
  private TransactionManager transactionManager;
  private ManualOnward onward;

  @BeforeAll
  static void configureNarayana() {
    Narayana.keepLogIn(log.toString());
  }

  @BeforeEach
  void start() throws SQLException {
    query(ledgerUrl, "CREATE TABLE entry (text text, UNIQUE (text) DEFERRABLE INITIALLY DEFERRED)");
    bank = new Bank(onwardUrl, ledgerUrl);
    transactionManager = bank.transactionManager;
    onward = bank.builder().clock(() -> Instant.now().plus(ahead.get())).startManual();
  }

  @AfterEach
  void stop() throws Exception {
    assertThat(transactionManager.suspend()).isNull();
    onward.close();
    bank.close();
  }

  @Test
  void aMessageCommitsWithAWriteToAnotherDatabase() throws Exception {
    listen(Mode.DURABLE);
    transactionManager.begin();
    bank.record("paid 7");
    onward.publish(Message.to("payment.made").text("7"));
    transactionManager.commit();

    drain();
    assertThat(received).containsExactly("7");
    assertThat(entries()).containsExactly("paid 7");
  }

  @Test
  void aRollbackTakesBackBothInEveryDeferredMode() throws Exception {
    for (Mode mode : List.of(Mode.DURABLE, Mode.IN_MEMORY)) {
      listen(mode);
      transactionManager.begin();
      bank.record("paid 7");
      onward.publish(PAYMENT);
      transactionManager.rollback();
      drain();
    }
    assertThat(received).isEmpty();
    assertThat(entries()).isEmpty();
  }

  @Test
  void theOtherDatabasesRefusalToPrepareTakesBackTheMessage() throws Exception {
    listen(Mode.DURABLE);
    transactionManager.begin();
    onward.publish(PAYMENT);
    bank.record("twice");
    bank.record("twice");
    assertThatThrownBy(transactionManager::commit).isInstanceOf(RollbackException.class);

    drain();
    assertThat(received).isEmpty();
    assertThat(prepared()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void caughtSqlErrorRollsBackGlobalTransaction(boolean twoPhase) throws Exception {
    listen(Mode.IN_MEMORY);
    transactionManager.begin();
    if (twoPhase) {
      bank.record("paid 7");
    }
    onward.publish(PAYMENT);
    try (Connection connection = bank.xaPool.getConnection();
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.execute("SELECT 1 / 0")).isInstanceOf(SQLException.class);
    }
    assertThatThrownBy(transactionManager::commit).isInstanceOf(RollbackException.class);

    drain();
    assertThat(received).isEmpty();
    assertThat(entries()).isEmpty();
  }

  @Test
  void aHandlersWriteToAnotherDatabaseCommitsOnlyWithItsSettlement() throws Exception {
    onward
        .subscriptions()
        .put(
            BOOKING.handle(
                String.class,
                (body, delivery) -> {
                  bank.record("booked in attempt " + delivery.attempt());
                  onward.publish(
                      Message.to("payment.booked").text("attempt " + delivery.attempt()));
                  if (delivery.attempt() == 1) {
                    throw new IllegalStateException("not yet");
                  }
                }));
    onward.publish(PAYMENT);
    drain();
    assertThat(entries()).isEmpty();

    ahead.set(Duration.ofMinutes(2));
    drain();
    assertThat(entries()).containsExactly("booked in attempt 2");
    assertThat(onward.messages().tail("payment.booked", 10, null).items())
        .extracting(StoredMessage::text)
        .containsExactly("attempt 2");
    assertThat(status().count(State.DELIVERED)).isEqualTo(1);
  }

  @Test
  void aHandlerThatIsMarkedForRollbackIsRetried() {
    onward
        .subscriptions()
        .put(
            BOOKING.handle(String.class, (body, delivery) -> transactionManager.setRollbackOnly()));
    onward.publish(PAYMENT);
    drain();
    assertThat(status().count(State.RETRYING)).isEqualTo(1);
  }

  @Test
  void aNewTransactionOutlivesThePublishersAndAJoinedOneDoesNot() throws Exception {
    for (Mode mode : List.of(Mode.INLINE_JOINED, Mode.INLINE_NEW_TRANSACTION)) {
      onward
          .subscriptions()
          .put(
              Subscription.named(mode.name())
                  .topics("payment.made")
                  .mode(mode)
                  .handle(String.class, (body, delivery) -> bank.record(mode.name())));
    }
    transactionManager.begin();
    onward.publish(PAYMENT);
    transactionManager.rollback();
    assertThat(entries()).containsExactly("INLINE_NEW_TRANSACTION");
  }

  @Test
  void aPublishAfterTheTimeOutIsRefusedAndNotSentAlone() throws Exception {
    listen(Mode.DURABLE);
    transactionManager.setTransactionTimeout(1);
    transactionManager.begin();
    transactionManager.setTransactionTimeout(0);
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(() -> transactionManager.getStatus() == Status.STATUS_ROLLEDBACK);

    assertThatThrownBy(() -> onward.publish(PAYMENT)).hasMessageContaining("timed out");
    transactionManager.rollback();
    drain();
    assertThat(received).isEmpty();
  }

  @Test
  void aPoolThatDoesNotEnlistIsRefused() {
    try (Onward wrong =
        Onward.builder(bank.plainPool)
            .transactions(new JtaTransactions(transactionManager, bank.plainPool))
            .startManual()) {
      assertThatThrownBy(() -> wrong.inTransaction(tx -> tx.publish(PAYMENT)))
          .hasMessageContaining("give an XA pool");
    }
    assertThat(bank.plainPool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  @Test
  void recoveryAfterACrashBetweenPrepareAndCommitGivesEachEffectOnce(@TempDir Path folder)
      throws Exception {
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(
                Programs.buildJavaCommand(
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    CrashingBank.class.getName(),
                    log.toString(),
                    onwardUrl,
                    ledgerUrl))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as(Files.readString(output)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isEqualTo(CrashingBank.EXIT);
    } finally {
      process.destroyForcibly();
    }
    assertThat(prepared()).as("two transactions in doubt, in each of two databases").hasSize(4);
    assertThat(entries()).isEmpty();

    onward
        .subscriptions()
        .put(
            BOOKING.handle(
                String.class,
                (body, delivery) -> {
                  received.add(body);
                  bank.record("booked " + body);
                }));
    // The dead node's lease lapses while its handler is still in doubt.
    ahead.set(Duration.ofMinutes(10));
    // The new attempt waits for the one in doubt until the transaction manager's time-out.
    bank.transactionManager.setTransactionTimeout(1);
    try {
      drain();
    } finally {
      bank.transactionManager.setTransactionTimeout(0);
    }
    assertThat(received).isEmpty();

    recover();
    ahead.set(Duration.ofMinutes(20));
    drain();
    assertThat(received).containsExactly("second");
    assertThat(entries()).containsExactly("booked first", "booked second", "paid second");
    assertThat(status().count(State.DELIVERED)).isEqualTo(2);
    assertThat(status().unfinished()).isZero();
  }

  private void recover() throws SQLException {
    XARecoveryModule xa = new XARecoveryModule();
    recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
    recoveryPropertyManager
        .getRecoveryEnvironmentBean()
        .setRecoveryModules(List.of(new AtomicActionRecoveryModule(), xa));
    XAConnection first = xaConnection(onwardUrl);
    XAConnection second = xaConnection(ledgerUrl);
    XAResource[] resources = {first.getXAResource(), second.getXAResource()};
    xa.addXAResourceRecoveryHelper(
        new XAResourceRecoveryHelper() {
          @Override
          public boolean initialise(String settings) {
            return true;
          }

          @Override
          public XAResource[] getXAResources() {
            return resources;
          }
        });
    RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> {
            recovery.scan();
            return prepared().isEmpty();
          });
    } finally {
      recovery.terminate();
      first.close();
      second.close();
    }
  }

  private static XAConnection xaConnection(String url) throws SQLException {
    PGXADataSource source = new PGXADataSource();
    source.setUrl(url);
    return source.getXAConnection();
  }

  private void listen(Mode mode) {
    onward
        .subscriptions()
        .put(
            Subscription.named("listener")
                .topics("payment.made")
                .mode(mode)
                .handle(String.class, (body, delivery) -> received.add(body)));
  }

  private void drain() {
    while (onward.step()) {}
  }

  private SubscriptionStatus status() {
    return onward.subscriptions().get("booking").orElseThrow();
  }

  private List<String> entries() throws SQLException {
    return query(ledgerUrl, "SELECT text FROM entry ORDER BY text");
  }

  private List<String> prepared() throws SQLException {
    return query(ledgerUrl, "SELECT gid FROM pg_prepared_xacts");
  }

  private static List<String> query(String url, String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          values.add(rows.getString(1));
        }
      }
    }
    return values;
  }
}

package dev.onward.structure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.ManualOnward;
import dev.onward.Onward;
import dev.onward.ParkedFilter;
import dev.onward.Schema;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The migration from schema version 1, on the stores that its release wrote. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class MigrationTest {
  private final TestDatabase database;

  MigrationTest(TestDatabase.Kind kind) throws Exception {
    database = new TestDatabase(kind);
    KeptStore.load(database, 1);
  }

  @AfterEach
  void dropStore() {
    database.close();
  }

  @Test
  void nodesThatStartTogetherMigrateOnce() throws Exception {
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (var start :
          threads.invokeAll(Collections.<Callable<Long>>nCopies(4, this::countParked))) {
        assertThat(start.get()).isOne();
      }
    }
    assertThat(database.number("SELECT version FROM onward_meta")).isEqualTo(Schema.VERSION);
  }

  @Test
  void aMigrationThatFailsAtItsLastStatementChangesNothingAndRunsAgain() {
    database.execute("CREATE TABLE onward_checkpoint (obstacle integer)");

    assertThatThrownBy(this::countParked).hasMessageContaining("onward_checkpoint");
    assertThat(database.number("SELECT version + 0 * catalog_version FROM onward_meta")).isOne();

    database.execute("DROP TABLE onward_checkpoint");
    assertThat(countParked()).isOne();
  }

  @Test
  void thePrintedMigrationServes() throws SQLException {
    try (Connection connection = database.dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(Schema.valueOf(database.kind().name()).migration(1));
    }

    assertThat(database.number("SELECT version FROM onward_meta")).isEqualTo(Schema.VERSION);
    assertThat(countParked()).isOne();
  }

  /** Each append, round and registry change of such a node names one of these columns. */
  @Test
  void aNodeOfVersionOneCanOnlyInsertIntoTheOutbox() {
    try (ManualOnward onward = startNode()) {
      assertThat(List.of("catalog_version", "documents_version"))
          .allSatisfy(column ->
              assertThatThrownBy(() -> database.execute("SELECT " + column + " FROM onward_meta"))
                  .hasMessageContaining(column));

      database.execute(
          "INSERT INTO onward_outbox (topic, entry) SELECT topic, entry FROM onward_outbox");
      long publishedCount = onward.operations().health().published();
      KeptStore.settle(onward);

      assertThat(onward.operations().health().published()).isEqualTo(publishedCount + 2);
    }
  }

  private long countParked() {
    try (ManualOnward onward = startNode()) {
      return onward.parked().count(ParkedFilter.ALL);
    }
  }

  private ManualOnward startNode() {
    return Onward.builder(database.dataSource()).clock(() -> KeptStore.WRITTEN_AT).startManual();
  }
}

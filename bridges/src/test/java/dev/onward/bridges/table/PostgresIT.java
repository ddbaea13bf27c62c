package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Retry;
import dev.onward.fixtures.Postgres;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PostgresIT {
  @Nested
  class Outboxes extends OutboxSuite.Concurrent {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.POSTGRESQL;
    }
  }

  @Nested
  class Tables extends TableSuite.Skipping {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.POSTGRESQL;
    }

    @Override
    List<String> typedRows() throws SQLException {
      shop.execute(
          """
          CREATE TABLE IF NOT EXISTS typed (k TIMESTAMPTZ, u UUID, d NUMERIC, f REAL, t TIMESTAMP, day DATE,
            clock TIME, span INTERVAL, b BYTEA, ok BOOLEAN, j JSONB, a NUMERIC[], bits BIT(3), PRIMARY KEY (k, u))
          """,
          """
          INSERT INTO typed VALUES ('2024-10-27 02:30:00.123456+02', '00000000-0000-0000-0000-00000000000a',
              12345678901234567890.000000000100, 0.1, '2024-03-31 02:30:00', '1582-10-10', '24:00', '1 mon',
              '\\x00ff', false, '{"n": 1.10}', '{1.50,NULL}', '101'),
            ('infinity', '00000000-0000-0000-0000-00000000000b', 'NaN', '-Infinity', '-infinity',
              NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
          """);
      return """
      {"k":"2024-10-27T00:30:00.123456Z","u":"00000000-0000-0000-0000-00000000000a",\
      "d":12345678901234567890.000000000100,"f":0.1,"t":"2024-03-31T02:30:00","day":"1582-10-10",\
      "clock":"24:00:00","span":"1 mon","b":"AP8=","ok":false,"j":{"n": 1.10},"a":[1.50,null],"bits":"101"}
      {"k":"infinity","u":"00000000-0000-0000-0000-00000000000b","d":"NaN","f":"-Infinity",\
      "t":"-infinity","day":null,"clock":null,"span":null,"b":null,"ok":null,"j":null,"a":null,"bits":null}
      """
          .lines()
          .toList();
    }

    @Test
    void privilegesOnTheConfiguredColumnsAreSufficient() throws SQLException {
      String schema = shop.column("SELECT current_schema").getFirst();
      shop.execute(
          "CREATE USER columns_only",
          "GRANT USAGE, CREATE ON SCHEMA " + schema + " TO columns_only",
          "GRANT SELECT (id, status), UPDATE (status) ON orders TO columns_only",
          INSERT + " VALUES (1)");

      sources.put(
          "orders", createColumnDefinition(shop.url.replace("user=onward", "user=columns_only")));

      Shop.eventually(() ->
          assertThat(bodies()).as(sources.problems()::toString).containsExactly("{\"id\":1}"));
      shop.awaitNone(WAITING);
    }

    @Test
    void dataErrorInOneRowsTriggerDoesNotBlockOtherRows() throws SQLException {
      shop.execute(
          "CREATE FUNCTION divide() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM 1 / (NEW.id - 2); RETURN NEW; END'",
          "CREATE TRIGGER divide BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION divide()",
          INSERT + Shop.values(1, 100, "#"));

      poll(marking());

      shop.awaitNone(WAITING + " AND id <> 2");
      assertThat(field("id")).isEqualTo(numbers(1, 100));
    }

    @Test
    void aTableInAnotherSchemaIsMarkedInAnEnumByAUserWhoMayCreateNothing() throws SQLException {
      shop.execute(
          "CREATE SCHEMA \"Sales_EU\"",
          "CREATE TYPE \"Sales_EU\".stage AS ENUM ('new', 'sent')",
          "CREATE TABLE \"Sales_EU\".deals (id SERIAL PRIMARY KEY, stage \"Sales_EU\".stage)",
          "INSERT INTO \"Sales_EU\".deals (stage) VALUES ('new')",
          "CREATE USER reader",
          "GRANT USAGE ON SCHEMA \"Sales_EU\" TO reader",
          "GRANT SELECT, UPDATE ON \"Sales_EU\".deals TO reader");
      sources.put(
          "deals",
          Map.of(
              "type",
              "table",
              "url",
              Postgres.shared().url("postgres").replace("=onward", "=reader"),
              "schema",
              "sales_eu",
              "table",
              "deals",
              "mark",
              Map.of("column", "stage", "from", "new", "to", "sent")));
      awaitError("deals", "have its owner run CREATE TABLE");

      String error = sources.get("deals").orElseThrow().error();
      shop.execute(
          error.substring(error.indexOf("CREATE TABLE"), error.indexOf(" and grant")),
          "GRANT SELECT, INSERT, UPDATE, DELETE ON \"Sales_EU\".onward_poll TO reader");
      shop.awaitNone("\"Sales_EU\".deals WHERE stage = 'new'");
      assertThat(bodies()).containsExactly("{\"id\":1,\"stage\":\"new\"}");
    }
  }

  @Nested
  class Inline extends InlineSuite {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.POSTGRESQL;
    }

    @Test
    void aHandlerThatSwallowsAnSqlErrorHasFailed() throws SQLException {
      afterWrite =
          (order, delivery) ->
              assertThatThrownBy(() -> Database.execute(delivery.connection(), "SELECT 1 / 0"))
                  .isInstanceOf(SQLException.class);
      shop.execute("INSERT INTO orders VALUES (1, 'c', 0)");
      sources.run("orders", "table", source(Retry.delays(QUICK)));
      shop.awaitNone("orders WHERE sent = 0");
      assertThat(parked()).hasSize(1);
      assertThat(invoices()).isEmpty();
    }
  }
}

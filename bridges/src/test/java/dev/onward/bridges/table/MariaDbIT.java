package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class MariaDbIT {
  @Nested
  class Outboxes extends OutboxSuite.Concurrent {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.MARIADB;
    }

    @Test
    void aPasswordConnectsAndIsNeverShown() throws SQLException {
      shop.execute(
          "CREATE USER drain IDENTIFIED BY 's3cret'",
          "GRANT SELECT, DELETE ON onward_outbox TO drain",
          INSERT + " VALUES ('a', '1')");
      String url = shop.url.replace("?sslMode=DISABLED&user=root", "");
      sources.put("shop", Map.of("type", "outbox", "url", url + "?user=drain&password=mistyped"));
      awaitError("shop", "Access denied");
      assertThat(sources.get("shop").orElseThrow().toJson().toString()).doesNotContain("mistyped");

      sources.put(
          "shop", Map.of("type", "outbox", "url", url, "user", "drain", "password", "s3cret\n"));
      shop.awaitNone("onward_outbox");
      assertThat(bodies()).containsExactly("1");
      assertThat(sources.get("shop").orElseThrow().toJson().toString()).doesNotContain("s3cret");
    }
  }

  @Nested
  class Tables extends TableSuite.Skipping {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.MARIADB;
    }

    @Override
    List<String> typedRows() throws SQLException {
      shop.execute(
          """
          CREATE TABLE IF NOT EXISTS typed (k TIMESTAMP(6), f FLOAT, b VARBINARY(4), d DECIMAL(40, 12),
            t DATETIME(3), day DATE, span TIME, y YEAR, n BIGINT UNSIGNED, z INT(4) ZEROFILL, ok BOOLEAN,
            bits BIT(3), j JSON, e ENUM('x'), PRIMARY KEY (k, f, b)) CHARACTER SET utf8mb4
          """,
          """
          INSERT INTO typed VALUES (FROM_UNIXTIME(1700000000.123456), 1.2345678, x'00ff',
              12345678901234567890.0000000001, '2024-03-31 02:30:00', '2024-02-29', '-838:59:59', 2024,
              18446744073709551615, 5, 5, b'101', '{"a": "😀"}', 'x'),
            (FROM_UNIXTIME(1800000000), 0.1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
          """);
      return """
      {"k":"2023-11-14T22:13:20.123456Z","f":1.2345678,"b":"AP8=","d":12345678901234567890.000000000100,\
      "t":"2024-03-31T02:30:00.000","day":"2024-02-29","span":"-838:59:59","y":"2024",\
      "n":18446744073709551615,"z":5,"ok":5,"bits":5,"j":"{\\"a\\": \\"😀\\"}","e":"x"}
      {"k":"2027-01-15T08:00:00Z","f":0.1,"b":"","d":null,"t":null,"day":null,"span":null,"y":null,\
      "n":null,"z":null,"ok":null,"bits":null,"j":null,"e":null}
      """
          .lines()
          .toList();
    }

    @Test
    void zeroDatesAreKeptAsZerosAndFindTheirRow() throws SQLException {
      try (Connection connection = shop.begin("SET SESSION sql_mode = ''")) {
        Database.execute(
            connection,
            "CREATE TABLE zeros (k TIMESTAMP(3) PRIMARY KEY, t TIMESTAMP NULL, d DATETIME, day DATE, y YEAR, sent INT)");
        Database.execute(connection, "INSERT INTO zeros VALUES (0, 0, 0, '2024-00-00', 0, 0)");
        Database.execute(connection, "SET SESSION sql_mode = DEFAULT");
        connection.commit();
      }

      poll(TableSource.of("zeros").mark("sent", 0, 1));

      Shop.eventually(() ->
          assertThat(bodies())
              .containsExactly(
                  """
                  {"k":"0000-00-00T00:00:00","t":"0000-00-00T00:00:00","d":"0000-00-00T00:00:00",\
                  "day":"2024-00-00","y":"0000","sent":0}\
                  """));
      shop.awaitNone("zeros WHERE sent = 0");
    }

    @Test
    void privilegesOnTheConfiguredColumnsAreSufficient() throws SQLException {
      String user = "columns_" + kind();
      shop.execute(
          "CREATE TABLE onward_poll (source VARCHAR(64), entry VARCHAR(64), state LONGTEXT, PRIMARY KEY (source, entry))",
          "CREATE USER " + user,
          "GRANT SELECT (id, status), UPDATE (status) ON orders TO " + user,
          "GRANT SELECT, INSERT, UPDATE, DELETE ON onward_poll TO " + user,
          INSERT + " VALUES (1)");

      sources.put("orders", createColumnDefinition(shop.url.replace("=root", "=" + user)));

      Shop.eventually(() ->
          assertThat(bodies()).as(sources.problems()::toString).containsExactly("{\"id\":1}"));
      shop.awaitNone(WAITING);
    }

    @Test
    void aWordAsTheMarkOfAColumnOfNumbersIsRefused() {
      poll(TableSource.of("orders").mark("id", "NEW", "SENT"));
      awaitError("orders", "give a number");
    }
  }

  @Nested
  class TablesThroughMysqlsDriver extends Tables {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.MYSQL_DRIVER;
    }
  }
}

package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresUrlTest {
  @Test
  void thePasswordLeavesTheUrl() {
    PostgresUrl url =
        PostgresUrl.parse(
            "postgres://app:p%2F+@ss@db.example:6432/shop?sslmode=require&connect_timeout=9");
    assertThat(url.jdbcUrl()).isEqualTo("jdbc:postgresql://db.example:6432/shop");
    assertThat(url.properties())
        .containsAllEntriesOf(
            Map.of(
                "user", "app", "password", "p/+@ss", "sslmode", "require", "connectTimeout", "9"));
    assertThat(url).hasToString("db.example:6432/shop");
  }

  @Test
  void severalHostsMeanThePrimaryAmongThem() {
    PostgresUrl url =
        PostgresUrl.parse("jdbc:postgresql://a:5432,[::1]:5433/shop?user=me@corp&password=a+b");
    assertThat(url.address()).isEqualTo("a:5432,[::1]:5433/shop");
    assertThat(url.properties())
        .containsAllEntriesOf(
            Map.of("targetServerType", "primary", "user", "me@corp", "password", "a b"));
  }

  @Test
  void aMalformedUrlIsRefusedWithoutBeingShown() {
    for (String url :
        List.of(
            "postgresql://u:12/secret@h/db",
            "postgresql://u:secret%@h/db",
            "mysql://u:secret@h/db",
            "host=h password=secret")) {
      assertThatThrownBy(() -> Database.open(new ServerSettings().db(url)))
          .isInstanceOf(InvalidException.class)
          .hasMessageNotContaining("secret");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          schema=queue | --schema
          user=app&password=secret&schema=queue | --schema
          search_path=queue | --schema
          currentschema=queue | currentSchema
          host=/run/postgresql | host:port/name
          dbname=other | host:port/name
          PGPORT=1 | host:port/name
          connection_limit=5 | "connection_limit"
          password=a&secret=b | percent-encode
          sslmode=require&sslmode=disable | "sslmode" twice
          connect_timeout=1&connectTimeout=2 | "connectTimeout" twice
          ssl=require | true, false
          preferQueryMode=simpel | simple
          loginTimeout=10s | number
          """)
  void refusesParametersThatTheDriverWouldIgnore(String query, String expected) {
    assertThatThrownBy(() -> PostgresUrl.parse("postgresql://127.0.0.1/shop?" + query))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("secret");
  }

  @Test
  void translatesLibpqParameterNames() {
    assertThat(
            PostgresUrl.parse(
                    "postgresql://127.0.0.1/shop?gssencmode=disable&sslnegotiation=direct&ssl"
                        + "&target_session_attrs=read-write&keepalives=0&")
                .properties())
        .containsAllEntriesOf(
            Map.of(
                "gssEncMode", "disable",
                "sslNegotiation", "direct",
                "targetServerType", "primary",
                "tcpKeepAlive", "false"));
  }
}

package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.bridges.Sources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class DefinitionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"type": "outbox"} | url is missing
          {"type": "outbox", "url": "postgresql://me:s3cret@db/shop"} | url is not a JDBC URL
          {"type": "outbox", "url": "jdbc:mariadb://me:s3cret@db/shop"} | fields of their own
          {"type": "outbox", "url": "jdbc:postgresql://db?password=s3cret"} | url is not a JDBC URL
          {"type": "outbox", "url": "jdbc:nosuch:s3cret"} | no JDBC driver
          {"type": "outbox", "url": "jdbc:sqlite:a", "interval": "0s"} | interval
          {"type": "outbox", "url": "jdbc:sqlite:a", "table": "t"} | unknown field "table"
          {"type": "table", "table": "t"} | either delete: true, or mark
          {"type": "table", "table": "t", "delete": true, "mark": {"column": "c"}} | either delete
          {"type": "table", "table": "t", "mark": {"column": "c", "from": "a", "to": "A"}} | must differ
          {"type": "table", "table": "t", "mark": {"column": "c", "from": "a"}} | must differ
          {"type": "table", "table": "Onward_Parked", "delete": true} | one of Onward's own
          {"type": "table", "table": "a b", "delete": true} | topic is "a b"
          {"type": "table", "table": "t", "delete": true, "password": "s3cret"} | url is missing
          {"type": "table", "table": "t", "delete": true, "inline": true, "url": "jdbc:sqlite:a"} | needs XA
          {"type": "table", "table": "t", "delete": true, "retry": {}} | only for an inline source
          {"type": "table", "table": "t", "delete": true, "inline": true, "retry": {"initial": "5"}} | "s": retry.initial
          {"type": "table", "table": "t", "delete": true, "inline": true, "retry": {"onExhausted": "drop"}} | always parked
          """)
  void aBadDefinitionIsRefusedWithItsRemedyAndWithoutItsPassword(String json, String error) {
    assertThatThrownBy(() -> Sources.check("s", JsonMapper.shared().readTree(json)))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining(error)
        .hasMessageNotContaining("s3cret");
  }
}

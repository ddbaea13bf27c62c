package dev.onward.bridges.table;

import java.sql.SQLException;
import java.util.List;

/** H2 stands for a database that Onward knows nothing of. */
class OtherDatabaseIT extends TableSuite.Concurrent {
  @Override
  Shop.Kind kind() {
    return Shop.Kind.H2;
  }

  @Override
  List<String> typedRows() throws SQLException {
    shop.execute(
        """
        CREATE TABLE IF NOT EXISTS typed (k TIMESTAMP(9), u UUID, d DECIMAL(30, 4), z TIMESTAMP WITH TIME ZONE,
          t TIME, b BLOB, c CLOB, ok BOOLEAN, PRIMARY KEY (k, u))
        """,
        """
        INSERT INTO typed VALUES ('2024-03-31 02:30:00.123456789', '00000000-0000-0000-0000-00000000000a',
          12345678901234567890.1, '2024-01-01 00:00:00+05:30', '10:00:00', X'00ff', 'long', NULL)
        """);
    return List.of(
        """
        {"K":"2024-03-31T02:30:00.123456789","U":"00000000-0000-0000-0000-00000000000a",\
        "D":12345678901234567890.1000,"Z":"2024-01-01T00:00:00+05:30","T":"10:00:00","B":"AP8=","C":"long","OK":null}\
        """);
  }
}

package dev.onward.bridges.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.bridges.Intake;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

/** What is selected of each row of a table, and how that becomes a {@link Row}. */
final class RowFormat {
  private final Dialect dialect;
  private final List<Column> body;
  private final List<Column> primaryKey;
  private final @Nullable Column keyColumn;
  private final MessageDigest sha256;

  RowFormat(
      Dialect dialect, List<Column> body, List<Column> primaryKey, @Nullable Column keyColumn) {
    this.dialect = dialect;
    this.body = body;
    this.primaryKey = primaryKey;
    this.keyColumn = keyColumn;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  String selectList() {
    List<String> list = new ArrayList<>();
    body.forEach(column -> list.add(column.selected()));
    primaryKey.forEach(column -> list.add(column.asKey(dialect)));
    if (keyColumn != null) {
      list.add(keyColumn.selected());
    }
    return String.join(", ", list);
  }

  Row read(ResultSet row) throws SQLException {
    int index = 0;
    ByteArrayOutputStream out = new ByteArrayOutputStream(512);
    try (JsonGenerator json = JsonMapper.shared().createGenerator(out)) {
      json.writeStartObject();
      for (Column column : body) {
        column.write(column.read(row, ++index), json);
      }
      json.writeEndObject();
    }
    byte[] bytes = out.toByteArray();
    List<@Nullable Object> values = new ArrayList<>(primaryKey.size());
    List<String> texts = new ArrayList<>(primaryKey.size());
    for (Column column : primaryKey) {
      Object value = column.readKey(dialect, row, ++index);
      String text = value == null ? "" : Column.text(value);
      values.add(value);
      texts.add(text);
      sha256.update((text.length() + ":" + text).getBytes(UTF_8));
    }
    // SQLite allows many rows with NULL for a primary key.
    String place = digest(values.contains(null) ? bytes : new byte[0]);
    String key;
    if (keyColumn == null) {
      key = usable(String.join("/", texts));
    } else {
      Object value = keyColumn.read(row, ++index);
      key = value == null ? null : usable(Column.text(value));
    }
    return new Row(values, bytes, key, place + digest(bytes));
  }

  private String digest(byte[] last) {
    return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(sha256.digest(last), 12));
  }

  /** A value that cannot be a key itself, such as a long one, keeps its order under its digest. */
  private static String usable(String key) {
    try {
      return Limits.name("key", key);
    } catch (InvalidException e) {
      return Intake.digest(key.getBytes(UTF_8));
    }
  }
}

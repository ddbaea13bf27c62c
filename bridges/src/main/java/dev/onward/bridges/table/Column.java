package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JsonNode;

/**
 * A column of a polled table, and how its values become JSON with nothing lost.
 *
 * <p>Drivers round some types, move others to the JVM's time zone, and change their text once a
 * statement is prepared on the server. So wherever that can happen, the database writes the text.
 *
 * @param name as the database spells it
 * @param quoted the name as an identifier
 * @param type its JDBC type
 * @param selected the expression that reads it
 * @param form what that expression gives
 */
record Column(String name, String quoted, int type, String selected, Form form) {
  private static final Pattern DATE_THEN_TIME = Pattern.compile("(?<=-\\d\\d) (?=\\d\\d:)");

  enum Form {
    TEXT,
    JSON,
    LONG,
    DECIMAL,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    BINARY,
    /** Text with a space between date and time. */
    TIMESTAMP_TEXT,
    /** Seconds since 1970. */
    EPOCH,
    INSTANT,
    DATE,
    TIME,
    OFFSET_TIME,
    DATE_TIME,
    OFFSET_DATE_TIME,
    /** In SQLite each value has a type of its own. */
    ANY
  }

  static Column of(Dialect dialect, ResultSetMetaData table, int index, String quoted)
      throws SQLException {
    int type = table.getColumnType(index);
    String typeName = table.getColumnTypeName(index).toLowerCase(Locale.ROOT);
    Column plain = new Column(table.getColumnName(index), quoted, type, quoted, standard(type));
    return switch (dialect) {
      case POSTGRESQL -> plain.inPostgres(typeName);
      case MYSQL -> plain.inMysql(typeName);
      case SQLITE -> plain.as("%s", Form.ANY);
      case OTHER -> typeName.equals("uuid") ? plain.as("%s", Form.TEXT) : plain;
    };
  }

  private static Form standard(int type) {
    return switch (type) {
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> Form.LONG;
      case Types.BIGINT, Types.NUMERIC, Types.DECIMAL -> Form.DECIMAL;
      case Types.REAL -> Form.FLOAT;
      case Types.FLOAT, Types.DOUBLE -> Form.DOUBLE;
      case Types.BIT, Types.BOOLEAN -> Form.BOOLEAN;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Form.BINARY;
      case Types.DATE -> Form.DATE;
      case Types.TIME -> Form.TIME;
      case Types.TIME_WITH_TIMEZONE -> Form.OFFSET_TIME;
      case Types.TIMESTAMP -> Form.DATE_TIME;
      case Types.TIMESTAMP_WITH_TIMEZONE -> Form.OFFSET_DATE_TIME;
      default -> Form.TEXT;
    };
  }

  private Column inPostgres(String typeName) {
    return switch (typeName) {
      case "int2", "int4", "int8", "smallserial", "serial", "bigserial" -> as("%s", Form.LONG);
      case "bool", "bytea", "float4", "float8", "text", "varchar", "bpchar" -> this;
      case "numeric" -> as("%s::text", Form.DECIMAL);
      case "money" -> as("%s::numeric::text", Form.DECIMAL);
      case "timestamptz" -> as("%s", Form.INSTANT);
      case "timestamp" -> as("%s::text", Form.TIMESTAMP_TEXT);
      case "json", "jsonb" -> as("%s::text", Form.JSON);
      default ->
          type == Types.ARRAY ? as("to_json(%s)::text", Form.JSON) : as("%s::text", Form.TEXT);
    };
  }

  private Column inMysql(String typeName) {
    if (typeName.equals("timestamp")) {
      return as("UNIX_TIMESTAMP(%s)", Form.EPOCH);
    }
    if (typeName.equals("uuid") || typeName.equals("json")) {
      return as("%s", Form.TEXT);
    }
    if (typeName.equals("bit")) {
      return as("%s + 0", Form.DECIMAL);
    }
    return switch (form) {
      case DATE, TIME, DATE_TIME -> as("CAST(%s AS CHAR)", Form.TIMESTAMP_TEXT);
      // A FLOAT is sent with six digits, and a BOOLEAN is a small number that may hold 5.
      case FLOAT -> as("CAST(%s AS DOUBLE)", Form.FLOAT);
      case BOOLEAN -> as("%s + 0", Form.LONG);
      default -> this;
    };
  }

  private Column as(String expression, Form given) {
    return new Column(name, quoted, type, expression.replace("%s", quoted), given);
  }

  /** The expression that reads this column in a form that finds its row again. */
  String asKey(Dialect dialect) {
    return dialect == Dialect.POSTGRESQL ? quoted + "::text" : selected;
  }

  /** Stands in a condition for what {@link #readKey} gave. */
  String keyParameter() {
    return form == Form.EPOCH
        ? "COALESCE(FROM_UNIXTIME(NULLIF(?, 0)), '0000-00-00 00:00:00')"
        : "?";
  }

  /** Reads what {@link #asKey} selected. */
  @Nullable Object readKey(Dialect dialect, ResultSet row, int index) throws SQLException {
    if (dialect == Dialect.POSTGRESQL) {
      return row.getString(index);
    }
    if (form == Form.EPOCH) {
      return row.getBigDecimal(index);
    }
    return form == Form.FLOAT ? row.getObject(index) : read(row, index);
  }

  /** What {@link #readKey} gave, if this is a column of whole numbers and a long can hold it. */
  Optional<Long> asLong(@Nullable Object key) {
    return (type == Types.INTEGER || type == Types.BIGINT)
            && key instanceof Number number
            && key.toString().equals(Long.toString(number.longValue()))
        ? Optional.of(number.longValue())
        : Optional.empty();
  }

  /** A value from the settings in this column's type. MySQL finds 0 equal to any word. */
  Object accept(String field, JsonNode value, Dialect dialect) {
    String text = value.asString();
    if (dialect == Dialect.POSTGRESQL) {
      return text;
    }
    if (dialect == Dialect.SQLITE && value.isNumber()) {
      return value.numberValue();
    }
    boolean numeric = form == Form.LONG || form == Form.DECIMAL || form == Form.BOOLEAN;
    boolean truth = text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    if (truth && (numeric || (form == Form.ANY && (value.isBoolean() || type == Types.BOOLEAN)))) {
      return Boolean.valueOf(text);
    }
    try {
      return numeric ? new BigDecimal(text) : text;
    } catch (NumberFormatException e) {
      throw new InvalidException(
          field + " is " + Limits.quote(text) + ", and its column holds numbers; give a number");
    }
  }

  /** The value as null, a string, a number, a boolean or bytes. */
  @Nullable Object read(ResultSet row, int index) throws SQLException {
    Object value =
        switch (form) {
          case TEXT, JSON, TIMESTAMP_TEXT, DECIMAL, EPOCH -> row.getString(index);
          case LONG -> Long.valueOf(row.getLong(index));
          case FLOAT -> Float.valueOf(row.getFloat(index));
          case DOUBLE -> Double.valueOf(row.getDouble(index));
          case BOOLEAN -> Boolean.valueOf(row.getBoolean(index));
          case BINARY -> row.getBytes(index);
          case DATE -> row.getObject(index, LocalDate.class);
          case TIME -> row.getObject(index, LocalTime.class);
          case OFFSET_TIME -> row.getObject(index, OffsetTime.class);
          case DATE_TIME -> row.getObject(index, LocalDateTime.class);
          case INSTANT, OFFSET_DATE_TIME -> row.getObject(index, OffsetDateTime.class);
          case ANY -> row.getObject(index);
        };
    return value == null || row.wasNull() ? null : convert(value);
  }

  private Object convert(Object value) {
    return switch (form) {
      case DECIMAL -> decimal(value.toString());
      case TIMESTAMP_TEXT -> DATE_THEN_TIME.matcher(value.toString()).replaceFirst("T");
      case EPOCH -> formatEpoch(new BigDecimal(value.toString()));
      case INSTANT -> instant((OffsetDateTime) value);
      case DATE -> value.toString();
      case TIME, OFFSET_TIME -> DateTimeFormatter.ISO_TIME.format((TemporalAccessor) value);
      case DATE_TIME, OFFSET_DATE_TIME ->
          DateTimeFormatter.ISO_DATE_TIME.format((TemporalAccessor) value);
      default -> value;
    };
  }

  /** A TIMESTAMP cannot hold the epoch itself: 0 stands for the zero date. */
  private static String formatEpoch(BigDecimal seconds) {
    return seconds.signum() == 0
        ? "0000-00-00T00:00:00"
        : Instant.ofEpochSecond(0, seconds.movePointRight(9).longValue()).toString();
  }

  /** NaN and the infinities are no JSON numbers, so they stay text. */
  private static Object decimal(String text) {
    return Character.isLetter(text.charAt(text.length() - 1)) ? text : new BigDecimal(text);
  }

  private static String instant(OffsetDateTime time) {
    if (time.equals(OffsetDateTime.MAX)) {
      return "infinity";
    }
    return time.equals(OffsetDateTime.MIN) ? "-infinity" : time.toInstant().toString();
  }

  /** Writes a value that {@link #read} gave. */
  void write(@Nullable Object value, JsonGenerator json) {
    json.writeName(name);
    if (value == null) {
      json.writeNull();
    } else if (form == Form.JSON) {
      json.writeRawValue(value.toString());
    } else if (value instanceof Double number && !Double.isFinite(number)) {
      json.writeString(text(value));
    } else if (value instanceof Float number && !Float.isFinite(number)) {
      json.writeString(text(value));
    } else if (value instanceof Number || value instanceof Boolean) {
      json.writeRawValue(text(value));
    } else {
      json.writeString(text(value));
    }
  }

  /** A value that {@link #read} gave, as text. */
  static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : value.toString();
  }
}

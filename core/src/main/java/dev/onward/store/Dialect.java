package dev.onward.store;

import static java.util.Map.entry;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Where SQL differs between the databases. Statements name these differences in braces. */
enum Dialect {
  SQLITE(
      Map.ofEntries(
          entry("\\{in}", "IN (SELECT value FROM json_each(?))"),
          entry("\\{in ids}", "IN (SELECT unhex(value) FROM json_each(?))"),
          entry("\\{among}", "IN "),
          entry("\\{at \\w+ (\\w+)}", "subscription_id = ? AND $1 IN "),
          entry("\\{end \\w+}", ""),
          entry("\\{each}", "json_each(?) AS item"),
          entry("\\{find (\\w+)}", "instr($1, ?) > 0"),
          entry("\\{(?:bytes|raw) (\\w+)}", "CAST($1 AS BLOB)"),
          entry("\\{now}", "0"),
          entry("\\{server}", "0"),
          entry("\\{oldest tx}", "0"),
          entry("\\{this tx}", "0"))) {
    @Override
    Object array(long[] values) {
      return Arrays.toString(values);
    }

    @Override
    Object array(String[] values) {
      return JsonMapper.shared().writeValueAsString(values);
    }

    @Override
    Object array(byte[][] values) {
      return array(Stream.of(values).map(HexFormat.of()::formatHex).toArray(String[]::new));
    }
  },

  POSTGRESQL(
      Map.ofEntries(
          entry("\\{in( ids)?}", "= ANY(?)"),
          entry("\\{among}", "= ANY(ARRAY"),
          entry("\\{end among}", ")"),
          entry(
              "\\{at (\\w+) (\\w+)}",
              "ctid = ANY(ARRAY(SELECT (SELECT ctid FROM $1 WHERE subscription_id = ? AND $2 = wanted.k) FROM "),
          entry("\\{end at}", " AS wanted(k)))"),
          entry("\\{each}", "unnest(?) AS item(value)"),
          entry("\\{find (\\w+)}", "position(? in $1) > 0"),
          entry("\\{bytes (\\w+)}", "convert_to($1, 'UTF8')"),
          entry("\\{raw (\\w+)}", "convert_to($1, getdatabaseencoding())"),
          entry("\\{now}", "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)"),
          entry(
              "\\{server}",
              "(CAST(extract(epoch FROM pg_postmaster_start_time()) * 1000 AS bigint) + 'onward_meta'::regclass::oid::bigint)"),
          entry("\\{oldest tx}", "pg_snapshot_xmin(pg_current_snapshot())::text::bigint"),
          entry("\\{this tx}", "pg_current_xact_id()::text::bigint")));

  @SuppressWarnings("ImmutableEnumChecker") // The map is immutable.
  private final Map<String, String> phrases;

  Dialect(Map<String, String> phrases) {
    this.phrases = phrases;
  }

  String expand(String sql) {
    String text = sql;
    for (Map.Entry<String, String> phrase : phrases.entrySet()) {
      text = text.replaceAll(phrase.getKey(), phrase.getValue());
    }
    return text;
  }

  Object array(long[] values) {
    return values;
  }

  Object array(String[] values) {
    return values;
  }

  Object array(byte[][] values) {
    return values;
  }
}

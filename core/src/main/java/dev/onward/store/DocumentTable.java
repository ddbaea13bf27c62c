package dev.onward.store;

import dev.onward.model.Revision;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The documents of every {@link Registry}. */
public final class DocumentTable {
  /** All documents by kind and name, as of a revision. */
  public record All(Revision revision, Map<String, SortedMap<String, JsonNode>> byKind) {}

  private DocumentTable() {}

  public static Revision readRevision(Sql sql) throws SQLException {
    return sql.first(
            "SELECT registry_version, registry_identity FROM onward_meta",
            row -> new Revision(row.getLong(1), row.getLong(2)))
        .orElseThrow();
  }

  /** The revision is read first, so without a snapshot the documents are at least that recent. */
  public static All all(Sql sql) throws SQLException {
    Revision revision = readRevision(sql);
    Map<String, SortedMap<String, JsonNode>> byKind = new HashMap<>();
    for (String[] row :
        sql.query(
            "SELECT kind, name, document FROM onward_document",
            row -> new String[] {row.getString(1), row.getString(2), row.getString(3)})) {
      byKind
          .computeIfAbsent(row[0], kind -> new TreeMap<>())
          .put(row[1], JsonMapper.shared().readTree(row[2]));
    }
    byKind.replaceAll((kind, documents) -> Collections.unmodifiableSortedMap(documents));
    return new All(revision, byKind);
  }

  /** Returns false if the name is taken. */
  public static boolean insert(Sql sql, String kind, String name, JsonNode document)
      throws SQLException {
    return change(
        sql,
        "INSERT INTO onward_document (kind, name, document) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        kind,
        name,
        document.toString());
  }

  public static boolean delete(Sql sql, String kind, String name) throws SQLException {
    return change(sql, "DELETE FROM onward_document WHERE kind = ? AND name = ?", kind, name);
  }

  private static boolean change(Sql sql, String statement, Object... parameters)
      throws SQLException {
    sql.lockLog();
    sql.write(
        "UPDATE onward_meta SET registry_version = registry_version + 1, registry_identity = ?",
        Revision.createIdentity());
    return sql.number(statement + " RETURNING 1", 0, parameters) == 1;
  }
}

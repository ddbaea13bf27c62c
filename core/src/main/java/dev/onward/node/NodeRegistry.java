package dev.onward.node;

import dev.onward.Limits;
import dev.onward.Registry;
import dev.onward.store.Database;
import dev.onward.store.DocumentTable;
import java.util.SortedMap;
import tools.jackson.databind.JsonNode;

/** A {@link Registry}. This node sees its own changes at once. */
record NodeRegistry(Engine engine, String kind) implements Registry {
  @Override
  public SortedMap<String, JsonNode> all() {
    return engine.documents.of(kind);
  }

  @Override
  public boolean put(String name, JsonNode document) {
    return change(
        name,
        sql -> {
          boolean existed = DocumentTable.delete(sql, kind, name);
          DocumentTable.insert(sql, kind, name, document);
          return !existed;
        });
  }

  @Override
  public boolean putIfAbsent(String name, JsonNode document) {
    return change(name, sql -> DocumentTable.insert(sql, kind, name, document));
  }

  @Override
  public boolean delete(String name) {
    return change(name, sql -> DocumentTable.delete(sql, kind, name));
  }

  @Override
  public void refresh() {
    engine.read(sql -> {
      engine.documents.refresh(sql, DocumentTable.readRevision(sql));
      return true;
    });
  }

  private boolean change(String name, Database.Work<Boolean> work) {
    Limits.name("name", name);
    boolean result = engine.write(work);
    refresh();
    return result;
  }
}

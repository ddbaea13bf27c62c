package dev.onward.engine;

import dev.onward.model.Revision;
import dev.onward.store.DocumentTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import tools.jackson.databind.JsonNode;

/** This node's copy of every registry's documents. */
public final class Documents {
  private volatile DocumentTable.All all = new DocumentTable.All(new Revision(-1, 0), Map.of());
  private long appliedNanos = System.nanoTime();

  public SortedMap<String, JsonNode> of(String kind) {
    return all.byKind().getOrDefault(kind, Collections.emptySortedMap());
  }

  /** Reads them again if the store has another revision. */
  public void refresh(Sql sql, Revision stored) throws SQLException {
    if (!stored.equals(all.revision())) {
      apply(sql, DocumentTable.all(sql));
    }
  }

  /** A version that is not higher comes from a failover, unless the snapshot predates the cache. */
  private synchronized void apply(Sql sql, DocumentTable.All read) {
    if (read.revision().version() > all.revision().version()
        || sql.seesCommitsBefore(appliedNanos)) {
      all = read;
      appliedNanos = System.nanoTime();
    }
  }
}

package dev.onward.dispatch;

import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.shared.Context;
import dev.onward.store.LogTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The chunks that were last appended or read, so that subscriptions and rounds share them. */
final class ChunkCache {
  /** A subscription that wants this few of a chunk's entries leaves most of it for others. */
  private static final int SPARSE_ONE_IN = 4;

  private final Shelf recent = new Shelf(Math.min(16 << 20, Context.MEMORY_SHARE / 4));

  /** Chunks that others will probably read too. They are kept for longer. */
  private final Shelf sparse = new Shelf(Context.MEMORY_SHARE / 2);

  private static final class Shelf {
    final Map<Long, Chunk> byEnd = new LinkedHashMap<>();
    final long capacity;
    long weight;

    Shelf(long capacity) {
      this.capacity = capacity;
    }

    void put(Chunk chunk) {
      Chunk replaced = byEnd.put(chunk.end(), chunk);
      weight += chunk.weight() - (replaced == null ? 0 : replaced.weight());
      for (Iterator<Chunk> oldest = byEnd.values().iterator(); weight > capacity; oldest.remove()) {
        weight -= oldest.next().weight();
      }
    }

    /** Positions are reused after a failover or a rollback, so the identity must match too. */
    @Nullable Chunk find(Batch batch) {
      Chunk chunk = byEnd.get(batch.end());
      return chunk != null && chunk.identity() == batch.chunkIdentity() ? chunk : null;
    }
  }

  void put(Chunk chunk) {
    recent.put(chunk);
  }

  /** The chunks of these batches, by their ends. */
  Map<Long, Chunk> load(Sql sql, List<Batch> batches) throws SQLException {
    Map<Long, Chunk> chunks = new HashMap<>();
    Map<Long, Integer> missing = new LinkedHashMap<>();
    for (Batch batch : batches) {
      Chunk chunk = recent.find(batch);
      chunk = chunk == null ? sparse.find(batch) : chunk;
      if (chunk == null) {
        missing.put(batch.end(), batch.offsets().cardinality());
      } else {
        chunks.put(batch.end(), chunk);
      }
    }
    for (Chunk chunk : LogTable.byEnd(sql, missing.keySet())) {
      chunks.put(chunk.end(), chunk);
      int wanted = missing.getOrDefault(chunk.end(), 0);
      (wanted * SPARSE_ONE_IN <= chunk.entries().size() ? sparse : recent).put(chunk);
    }
    return chunks;
  }
}

package dev.onward.append;

import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Times;
import dev.onward.store.BacklogTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects which entries go to which subscriptions, and stores that as backlog rows. */
final class Routes {
  private final Map<Long, List<Draft>> drafts = new HashMap<>();

  private static final class Draft {
    final Chunk chunk;
    final BitSet offsets = new BitSet();
    long expiresAt = Times.NEVER;

    Draft(Chunk chunk) {
      this.chunk = chunk;
    }
  }

  /** Routes an entry, unless the subscription took it at the publish. Chunks come in order. */
  void add(Definition definition, Chunk chunk, int offset) {
    Entry entry = chunk.entries().get(offset);
    if (definition.hasTaken(entry, chunk.start())) {
      return;
    }
    List<Draft> list = drafts.computeIfAbsent(definition.id(), id -> new ArrayList<>());
    if (list.isEmpty() || list.get(list.size() - 1).chunk.start() != chunk.start()) {
      list.add(new Draft(chunk));
    }
    Draft draft = list.get(list.size() - 1);
    draft.offsets.set(offset);
    draft.expiresAt = Math.min(draft.expiresAt, definition.expiry(entry, entry.due()));
  }

  /** Stores the rows, and raises the totals. Those that the map lacks are read first. */
  Map<Long, List<Batch>> store(Sql sql, Map<Long, Long> totals, long now) throws SQLException {
    List<Long> unknown = drafts.keySet().stream().filter(id -> !totals.containsKey(id)).toList();
    ProgressTable.survey(sql, unknown).forEach(survey -> totals.put(survey.id(), survey.total()));
    Map<Long, List<Batch>> batches = new TreeMap<>();
    drafts.forEach((id, list) -> {
      List<Batch> rows = new ArrayList<>();
      for (Draft draft : list) {
        long total = totals.merge(id, (long) draft.offsets.cardinality(), Long::sum);
        rows.add(
            new Batch(
                id,
                draft.chunk.start(),
                draft.chunk.end(),
                draft.chunk.identity(),
                draft.offsets,
                total,
                draft.chunk.weight(),
                draft.expiresAt));
      }
      BacklogTable.insert(sql, rows, now);
      batches.put(id, rows);
    });
    return batches;
  }
}

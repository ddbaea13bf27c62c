package dev.onward.engine;

import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.store.AliasTable;
import dev.onward.store.LogTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The requests that wait on this node for a reply, which any node may store. */
public final class Replies {
  private final Map<UUID, List<CompletableFuture<Entry>>> waiting = new ConcurrentHashMap<>();

  /** Completes the future with the next reply to this request, unless it completes first. */
  @SuppressWarnings("FutureReturnValueIgnored") // Forgetting a waiter cannot fail.
  public void await(UUID request, CompletableFuture<Entry> future) {
    waiting.merge(
        request, List.of(future), (old, one) -> Stream.concat(old.stream(), one.stream()).toList());
    future.whenComplete((reply, failure) ->
        waiting.computeIfPresent(
            request, (id, all) -> all.stream().allMatch(CompletableFuture::isDone) ? null : all));
  }

  /** The latest stored reply to a request. */
  public static Optional<Entry> find(Sql sql, UUID request) throws SQLException {
    return LogTable.at(sql, AliasTable.latest(sql, List.of(Ids.ofReplyTo(request))).values())
        .values()
        .stream()
        .findFirst();
  }

  /** Ends every wait without a reply. */
  public void cancelAll() {
    waiting.values().forEach(futures -> futures.forEach(future -> future.cancel(false)));
  }

  boolean any() {
    return !waiting.isEmpty();
  }

  void stored(Collection<Entry> entries) {
    if (any()) {
      for (Entry entry : entries) {
        UUID request = entry.reply().correlation();
        if (request != null) {
          waiting.getOrDefault(request, List.of()).forEach(future -> future.complete(entry));
        }
      }
    }
  }

  /** The stored replies that someone waits for. */
  Collection<Entry> lookUp(Sql sql) throws SQLException {
    return LogTable.at(
            sql,
            AliasTable.latest(sql, waiting.keySet().stream().map(Ids::ofReplyTo).toList()).values())
        .values();
  }
}

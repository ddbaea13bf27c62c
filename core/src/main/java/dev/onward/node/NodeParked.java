package dev.onward.node;

import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.model.Composer;
import dev.onward.model.Cursors;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.model.Rejection;
import dev.onward.model.Task;
import dev.onward.shared.Catalog;
import dev.onward.shared.Context;
import dev.onward.shared.Events;
import dev.onward.store.OutboxTable;
import dev.onward.store.ParkedSearch;
import dev.onward.store.ParkedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The {@link ParkedDeliveries} of a node. */
record NodeParked(Engine engine, Audit audit) implements ParkedDeliveries {
  private static final int STEP = 500;

  @Override
  public Page<Parked> search(ParkedFilter filter, int limit, @Nullable String after) {
    Cursors.limit("limit", limit);
    ParkedSearch search = searchOf(filter);
    boolean judgedHere = !filter.headers().isEmpty() || !filter.fields().isEmpty();
    Long below = Cursors.after(after, Long.MAX_VALUE);
    List<ParkedTable.Row> rows = new ArrayList<>();
    do {
      long from = below;
      ParkedSearch.Step step =
          engine.read(sql -> search.step(sql, 0, from, true, judgedHere ? STEP : limit));
      rows.addAll(step.rows());
      below = step.last();
    } while (judgedHere
        && below != null
        && rows.size() < limit
        && rows.stream().mapToLong(row -> row.task().entry().size()).sum() < 4 << 20);
    Long next = rows.size() > limit ? Long.valueOf(rows.get(limit - 1).id()) : below;
    return new Page<>(
        rows.stream().limit(limit).map(this::view).toList(), Objects.toString(next, null));
  }

  @Override
  public long count(ParkedFilter filter) {
    ParkedSearch search = searchOf(filter);
    return engine.read(search::count).orElseGet(() -> inSteps(search, List::size, count -> {}));
  }

  @Override
  public List<Parked.Group> groups() {
    return engine.read(ParkedTable::tallies).stream()
        .map(tally ->
            new Parked.Group(
                name(tally.cause().subscriptionId()),
                tally.cause().reason(),
                tally.cause().text(),
                tally.size(),
                Instant.ofEpochMilli(tally.firstAt()),
                Instant.ofEpochMilli(tally.lastAt())))
        .toList();
  }

  @Override
  public Optional<Parked> get(String id) {
    return row(id).map(this::view);
  }

  @Override
  public void retry(String id, Parked.Edit edit) {
    if (new Repairs(engine, audit, true).retry(List.of(require(id)), edit) == 0) {
      throw unknown(id);
    }
  }

  @Override
  public void discard(String id) {
    if (new Repairs(engine, audit, true).discard(List.of(require(id))) == 0) {
      throw unknown(id);
    }
  }

  @Override
  public long retryAll(ParkedFilter filter, boolean newKey, LongConsumer progress) {
    Parked.Edit edit = new Parked.Edit(null, null, null, null, newKey);
    return bulk(
        "parked.retryAll",
        filter,
        rows -> new Repairs(engine, audit, false).retry(rows, edit),
        progress);
  }

  @Override
  public long discardAll(ParkedFilter filter, LongConsumer progress) {
    return bulk("parked.discardAll", filter, new Repairs(engine, audit, false)::discard, progress);
  }

  @Override
  public void parkInvalid(
      String topic,
      byte[] body,
      Message envelope,
      Parked.Reason reason,
      String error,
      @Nullable String identity) {
    Context context = engine.context;
    long now = context.now();
    Composer composer = context.composer();
    Entry kept =
        composer
            .salvage(topic, body.clone(), envelope.bytes(new byte[0]), now)
            .reissued(
                identity == null ? composer.nextId(now) : Ids.derived("", "invalid", identity),
                now);
    Rejection rejection = Rejection.of(Task.fresh(0, kept), reason, error);
    engine.write(sql -> {
      sql.lockLog();
      if (ParkedTable.ofMessage(sql, rejection.task().entry().uuid()).isEmpty()) {
        OutboxTable.insert(sql, Events.park(context, sql, null, List.of(rejection), now));
      }
      return true;
    });
  }

  private long bulk(
      String action,
      ParkedFilter filter,
      ToLongFunction<List<ParkedTable.Row>> change,
      LongConsumer progress) {
    ParkedSearch search = searchOf(filter);
    new NodeOperations(engine, audit).record(action, filter.toString());
    return inSteps(search, change, progress);
  }

  /**
   * Goes through what was parked before the call, oldest first, so that each key keeps its order.
   */
  private long inSteps(
      ParkedSearch search, ToLongFunction<List<ParkedTable.Row>> change, LongConsumer progress) {
    long below = engine.read(ParkedTable::lastId) + 1;
    long count = 0;
    for (Long above = 0L; above != null; ) {
      long from = above;
      ParkedSearch.Step step = engine.read(sql -> search.step(sql, from, below, false, STEP));
      count += step.rows().isEmpty() ? 0 : change.applyAsLong(step.rows());
      progress.accept(count);
      above = step.last();
    }
    return count;
  }

  /** A subscription that does not exist has nothing parked. */
  private ParkedSearch searchOf(ParkedFilter filter) {
    Catalog catalog = engine.read(sql -> engine.context.catalog());
    return new ParkedSearch(
        filter,
        filter
            .subscription()
            .map(name -> catalog.find(name).map(Definition::id).orElse(-1L))
            .orElse(null),
        engine.context.database().getTextEncoding());
  }

  private Optional<ParkedTable.Row> row(String id) {
    return Cursors.parse(id)
        .flatMap(number ->
            engine.read(sql -> ParkedTable.byId(sql, List.of(number))).stream().findFirst());
  }

  private ParkedTable.Row require(String id) {
    return row(id).orElseThrow(() -> unknown(id));
  }

  private Parked view(ParkedTable.Row row) {
    Rejection rejection = row.rejection();
    return new Parked(
        Long.toString(row.id()),
        name(row.subscriptionId()),
        row.task().entry(),
        rejection.reason(),
        rejection.error(),
        rejection.cause(),
        Instant.ofEpochMilli(row.parkedAt()),
        row.task().tries().history());
  }

  private @Nullable String name(long subscriptionId) {
    Definition definition = engine.context.catalog().byId(subscriptionId);
    return definition == null ? null : definition.name();
  }

  private static NotFoundException unknown(String id) {
    return new NotFoundException(
        "there is no parked delivery "
            + Limits.quote(id)
            + "; it may have been retried or discarded");
  }
}

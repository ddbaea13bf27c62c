package dev.onward.node;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.Topics;
import dev.onward.dispatch.Ledger;
import dev.onward.model.Composer;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.model.Routing;
import dev.onward.model.Task;
import dev.onward.shared.Context;
import dev.onward.store.ActionTable;
import dev.onward.store.AliasTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.ParkedTable;
import dev.onward.store.Sql;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Retries or discards some parked deliveries in one transaction.
 *
 * @param single whether it is an action on one delivery, which is recorded and may be refused. A
 *     bulk action is recorded once, and passes over a message that is still invalid
 */
record Repairs(Engine engine, Audit audit, boolean single) {

  private interface Change {
    /** Returns the message as it goes on. The ledger is null for a row with no subscription. */
    Entry apply(Sql sql, @Nullable Ledger ledger, ParkedTable.Row row);
  }

  static String newSuffix(Context context) {
    return "-" + HexFormat.of().toHexDigits(context.random().nextInt());
  }

  long retry(List<ParkedTable.Row> rows, Parked.Edit edit) {
    Context context = engine.context;
    boolean edits =
        edit.body() != null
            || edit.contentType() != null
            || edit.headers() != null
            || edit.topic() != null;
    return change(
        rows,
        edits ? "parked.edit" : "parked.retry",
        edits,
        (sql, ledger, row) -> {
          long now = context.now();
          Task task = row.task();
          Entry entry = task.entry();
          if (ledger == null) {
            boolean unchanged =
                row.rejection().reason() == Parked.Reason.UNROUTED && !edits && !edit.newKey();
            return republish(sql, edited(entry, edit), unchanged, now);
          }
          if (edit.topic() != null && !edit.topic().equals(entry.topic())) {
            throw new InvalidException(
                "the topic can be changed only on a message that is parked as invalid");
          }
          entry = edits ? edited(entry, edit) : entry;
          if (edits || edit.newKey()) {
            entry = entry.with(new Routing(List.of(), entry.routing().only(), newSuffix(context)));
          }
          ledger.handBack(
              new Task(
                  task.position(),
                  entry,
                  false,
                  State.PARKED,
                  false,
                  now,
                  task.tries().afresh(now)));
          return entry;
        });
  }

  /**
   * An id from an idempotency key is kept only for a message that was stored under it unchanged.
   */
  private Entry republish(Sql sql, Entry entry, boolean storedUnchanged, long now) {
    Composer composer = engine.context.composer();
    Topics.check("topic", composer.check(entry).topic());
    boolean derived = Ids.isDerived(entry.uuid());
    if (derived && storedUnchanged) {
      AliasTable.delete(sql, entry.uuid());
    }
    Entry reissued =
        entry.reissued(derived && !storedUnchanged ? composer.nextId(now) : entry.uuid(), now);
    OutboxTable.insert(sql, List.of(reissued));
    return reissued;
  }

  long discard(List<ParkedTable.Row> rows) {
    return change(
        rows,
        "parked.discard",
        false,
        (sql, ledger, row) -> {
          if (ledger != null) {
            ledger.end(row.task(), State.DROPPED);
          }
          return row.task().entry();
        });
  }

  private long change(
      List<ParkedTable.Row> rows, String action, boolean keepsOriginal, Change change) {
    Set<Long> ids = rows.stream().map(ParkedTable.Row::subscriptionId).collect(Collectors.toSet());
    boolean invalid = ids.remove(ParkedTable.NO_SUBSCRIPTION);
    long count =
        engine.amend(
            ids,
            invalid,
            (sql, ledgers) -> {
              Set<Long> present = ParkedTable.present(sql, rows);
              List<ParkedTable.Row> changed = new ArrayList<>();
              for (ParkedTable.Row row : rows) {
                Ledger ledger = ledgers.get(row.subscriptionId());
                boolean exists =
                    ledger != null || row.subscriptionId() == ParkedTable.NO_SUBSCRIPTION;
                Entry result =
                    exists && present.contains(row.id()) ? apply(change, sql, ledger, row) : null;
                if (result != null) {
                  changed.add(row);
                }
                if (result != null && single) {
                  Entry entry = row.task().entry();
                  audit.record(
                      sql,
                      action,
                      entry + (ledger == null ? "" : " for " + ledger.definition.name()),
                      entry.uuid(),
                      keepsOriginal
                          ? new ActionTable.Edit(row.subscriptionId(), entry, result)
                          : null);
                }
              }
              ParkedTable.delete(sql, changed);
              return changed.size();
            });
    if (invalid) {
      engine.context.signals().append();
    }
    return count;
  }

  private @Nullable Entry apply(
      Change change, Sql sql, @Nullable Ledger ledger, ParkedTable.Row row) {
    try {
      return change.apply(sql, ledger, row);
    } catch (InvalidException e) {
      if (single) {
        throw e;
      }
      return null;
    }
  }

  private Entry edited(Entry entry, Parked.Edit edit) {
    if (edit.body() != null) {
      engine.context.composer().checkSize(edit.body().length);
    }
    return entry.withContent(
        Objects.requireNonNullElse(edit.topic(), entry.topic()),
        edit.body() == null ? entry.bytes() : edit.body().clone(),
        edit.contentType() == null ? entry.type() : Limits.name("contentType", edit.contentType()),
        edit.headers() == null
            ? entry.headers()
            : Message.to("edit").headers(edit.headers()).headers());
  }
}

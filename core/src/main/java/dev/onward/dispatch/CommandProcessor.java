package dev.onward.dispatch;

import dev.onward.UnavailableException;
import dev.onward.model.OutboxRecord;
import dev.onward.shared.Context;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies the cancels and settlements that callers' transactions committed, under the append lock.
 */
record CommandProcessor(Context context, Dispatcher dispatcher, List<OutboxRecord> commands) {
  /** The subscriptions whose ledgers {@link #apply} needs. */
  Set<Long> findSubscriptionIds(Sql sql) throws SQLException {
    Set<Long> ids = new HashSet<>();
    for (OutboxRecord command : commands) {
      if (command instanceof OutboxRecord.Cancel cancel) {
        new CancelProcessor(context, dispatcher, cancel)
            .findLocks(sql)
            .ifPresent(locks -> ids.addAll(locks.subscriptionIds()));
      } else if (command instanceof OutboxRecord.Settle settle) {
        ids.add((long) settle.receipt().subscriptionId());
      }
    }
    return ids;
  }

  void apply(Sql sql, Map<Long, Ledger> ledgers) throws SQLException {
    for (OutboxRecord command : commands) {
      if (command instanceof OutboxRecord.Cancel cancel) {
        new CancelProcessor(context, dispatcher, cancel)
            .apply(sql, ledgers, true)
            .orElseThrow(() ->
                new UnavailableException(
                    "a delivery of message "
                        + cancel.messageId()
                        + " was retried during its cancel"));
      } else if (command instanceof OutboxRecord.Settle settle) {
        Ledger ledger = ledgers.get((long) settle.receipt().subscriptionId());
        if (ledger != null) {
          new SettlementProcessor(ledger).apply(settle);
        }
      }
      for (Ledger ledger : ledgers.values()) {
        ledger.flush();
      }
    }
  }
}

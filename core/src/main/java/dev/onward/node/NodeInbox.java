package dev.onward.node;

import dev.onward.Inbox;
import dev.onward.Limits;
import dev.onward.Transaction;
import dev.onward.store.InboxTable;
import dev.onward.transaction.OpenTransaction;
import dev.onward.transaction.Scopes;
import java.sql.Connection;

/** An {@link Inbox}: one row for each id, inserted in the transaction that does the work. */
record NodeInbox(Engine engine, String consumer) implements Inbox {
  @Override
  public boolean once(String messageId, Transaction.Work work) {
    Limits.name("messageId", messageId);
    return Scopes.unchecked(
        () -> engine.scopes.joinOrBegin(transaction -> run(transaction, messageId, work)));
  }

  @Override
  public boolean once(Connection connection, String messageId, Transaction.Work work) {
    Limits.name("messageId", messageId);
    return Scopes.unchecked(() ->
        engine.scopes.join(
            engine.scopes.of(connection), transaction -> run(transaction, messageId, work)));
  }

  private boolean run(OpenTransaction transaction, String messageId, Transaction.Work work)
      throws Exception {
    boolean first = InboxTable.add(transaction.sql(), consumer, messageId, engine.context.now());
    if (first) {
      work.run(transaction);
    }
    return first;
  }
}

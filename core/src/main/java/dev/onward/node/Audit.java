package dev.onward.node;

import dev.onward.shared.Context;
import dev.onward.store.ActionTable;
import dev.onward.store.Sql;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records one operator's actions, each in the transaction that carries it out. */
record Audit(Context context, String actor) {
  void record(Sql sql, String action, String subject) {
    record(sql, action, subject, null, null);
  }

  void record(
      Sql sql,
      String action,
      String subject,
      @Nullable UUID messageId,
      ActionTable.@Nullable Edit edit) {
    ActionTable.insert(sql, context.now(), actor, action, subject, messageId, edit);
  }
}

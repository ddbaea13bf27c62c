package dev.onward.node;

import dev.onward.Operations;
import dev.onward.Page;
import dev.onward.model.Cursors;
import dev.onward.model.Ids;
import dev.onward.store.ActionTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link Operations} of a node. */
record NodeOperations(Engine engine, Audit audit) implements Operations {

  @Override
  public boolean ready() {
    return engine.cycle.trouble().isEmpty();
  }

  @Override
  public Health health() {
    return new HealthCheck(engine).run();
  }

  @Override
  public int maxBody() {
    return engine.context.composer().maxBody();
  }

  @Override
  public Page<Action> actions(int limit, @Nullable String after) {
    long before = Cursors.after(after, Long.MAX_VALUE);
    List<Map.Entry<Long, Action>> rows =
        engine.read(sql -> ActionTable.before(sql, before, Cursors.limit("limit", limit) + 1));
    return new Page<>(
        rows.stream().limit(limit).map(Map.Entry::getValue).toList(),
        rows.size() > limit ? rows.get(limit - 1).getKey().toString() : null);
  }

  @Override
  public List<Action> actionsOn(String messageId) {
    return Ids.parse(messageId)
        .map(id -> engine.read(sql -> ActionTable.on(sql, id)))
        .orElse(List.of());
  }

  @Override
  public void record(String action, String subject) {
    engine.write(sql -> {
      audit.record(sql, action, subject);
      return true;
    });
  }

  @Override
  public void backup(Path file) {
    engine.context.database().backup(file);
  }
}

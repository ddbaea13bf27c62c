package dev.onward.node;

import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Producer;
import dev.onward.Published;
import dev.onward.append.Submission;
import dev.onward.store.ProducerTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A {@link Producer} of a node. */
record NodeProducer(Engine engine, String name) implements Producer {
  @Override
  public CompletableFuture<List<Published>> publishAsync(
      List<Message> messages, Map<String, String> checkpoints) {
    return engine.submit(() -> {
      checkpoints.forEach((checkpoint, value) ->
          Limits.name("checkpoint " + Limits.name("checkpoint", checkpoint), value));
      return Submission.ofProducer(
          engine.publisher.accept(messages),
          new Submission.ProducerState(name, Map.copyOf(checkpoints)));
    });
  }

  @Override
  public Map<String, String> getCheckpoints() {
    return engine.read(sql -> ProducerTable.readCheckpoints(sql, name));
  }

  @Override
  public void releaseKeys() {
    release(false);
  }

  @Override
  public void delete() {
    release(true);
  }

  private void release(boolean withCheckpoints) {
    engine.write(sql -> {
      sql.lockLog();
      ProducerTable.deleteBatches(sql, name);
      if (withCheckpoints) {
        ProducerTable.deleteCheckpoints(sql, name);
      }
      return true;
    });
  }
}

package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.Inbox;
import dev.onward.Limits;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Messages;
import dev.onward.Onward;
import dev.onward.Operations;
import dev.onward.ParkedDeliveries;
import dev.onward.Producer;
import dev.onward.Published;
import dev.onward.Registry;
import dev.onward.Requests;
import dev.onward.Subscriptions;
import dev.onward.Transaction;
import dev.onward.append.Submission;
import dev.onward.model.Times;
import dev.onward.shared.Settings;
import dev.onward.store.Database;
import dev.onward.transaction.Scopes;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The {@link Onward} that users hold: one engine, seen under one operator's name. */
public final class Node implements ManualOnward {
  private final Engine engine;
  private final Audit audit;

  private Node(Engine engine, String actor) {
    this.engine = engine;
    audit = new Audit(engine.context, actor);
  }

  public static ManualOnward start(Settings settings) {
    Database database =
        settings.file() != null
            ? Database.open(settings.file())
            : Database.open(requireNonNull(settings.dataSource()), settings.schema());
    Engine engine = null;
    try {
      engine = new Engine(settings, database);
      Node node = new Node(engine, "application");
      if (!settings.subscriptions().isEmpty()) {
        // Together, or what another node publishes meanwhile would reach only the first of them.
        node.subscriptions().putAll(settings.subscriptions());
      }
      settings.extensions().forEach(extension -> extension.started(node));
      engine.start();
      return node;
    } catch (RuntimeException e) {
      if (engine != null) {
        engine.halt();
      }
      database.close();
      throw e;
    }
  }

  @Override
  public List<Published> publish(List<Message> messages) {
    return engine.publisher.publish(messages);
  }

  @Override
  public List<Published> publish(Connection connection, List<Message> messages) {
    return engine.publisher.publishIn(
        Scopes.unchecked(() -> engine.scopes.of(connection)), messages);
  }

  @Override
  public CompletableFuture<List<Published>> publishAsync(List<Message> messages) {
    return engine.submit(() -> new Submission(engine.publisher.accept(messages), null));
  }

  @Override
  public Producer producer(String name) {
    return new NodeProducer(engine, Limits.name("producer", name));
  }

  @Override
  public void inTransaction(Transaction.Work work) {
    callInTransaction(transaction -> {
      work.run(transaction);
      return true;
    });
  }

  @Override
  public <T> T callInTransaction(Transaction.Call<T> work) {
    return Scopes.unchecked(() -> engine.scopes.joinOrBegin(work::call));
  }

  @Override
  public Requests requests() {
    return new NodeRequests(engine);
  }

  @Override
  public Subscriptions subscriptions() {
    return new NodeSubscriptions(engine, audit);
  }

  @Override
  public Messages messages() {
    return new NodeMessages(engine, audit);
  }

  @Override
  public ParkedDeliveries parked() {
    return new NodeParked(engine, audit);
  }

  @Override
  public Inbox inbox(String consumer) {
    return new NodeInbox(engine, Limits.name("consumer", consumer));
  }

  @Override
  public Registry registry(String kind) {
    return new NodeRegistry(engine, Limits.name("kind", kind));
  }

  @Override
  public Operations operations() {
    return new NodeOperations(engine, audit);
  }

  @Override
  public Onward as(String actor) {
    return new Node(engine, Limits.name("actor", actor));
  }

  @Override
  public boolean step() {
    return engine.step();
  }

  @Override
  public Optional<Instant> nextDue() {
    return Optional.ofNullable(Times.instant(Math.max(engine.context.now(), engine.dueAt())));
  }

  @Override
  public void halt() {
    engine.halt();
  }

  @Override
  public void close() {
    engine.close();
  }
}

package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.Attempt;
import dev.onward.Extension;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Subscription;
import dev.onward.TooLargeException;
import dev.onward.Transactions;
import dev.onward.append.Submission;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Errors;
import dev.onward.model.Ids;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Routing;
import dev.onward.model.Task;
import dev.onward.model.Tries;
import dev.onward.shared.Context;
import dev.onward.store.AliasTable;
import dev.onward.store.Database;
import dev.onward.store.InboxTable;
import dev.onward.store.Sql;
import dev.onward.transaction.CallerScope;
import dev.onward.transaction.OpenTransaction;
import dev.onward.transaction.Scopes;
import dev.onward.work.Invoker;
import dev.onward.work.Item;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes: checks messages, stores them directly or in a transaction, and serves the local modes.
 */
final class Publisher {
  private static final int MAX_DEPTH = 32;

  /** Each holds a connection, and a cycle must end before a pool of the usual ten does. */
  private static final int MAX_NEW_TRANSACTIONS = 8;

  private static final ThreadLocal<Depth> DEPTH = ThreadLocal.withInitial(Depth::new);

  private final Engine engine;
  private final Context context;
  private final Scopes scopes;

  /** Whether any subscription here has a mode other than durable. */
  volatile boolean hasLocalModes;

  /** A delivery that this node makes itself, without the backlog. */
  record Local(Definition definition, Subscription.Code code, Entry entry) {}

  /** The inline handlers that a thread is inside. */
  private static final class Depth {
    private int handlers;
    private int newTransactions;

    void enter(boolean newTransaction) {
      if (handlers == MAX_DEPTH || (newTransaction && newTransactions == MAX_NEW_TRANSACTIONS)) {
        throw new InvalidException(
            "inline handlers have published "
                + (handlers == MAX_DEPTH
                    ? MAX_DEPTH + " levels deep"
                    : MAX_NEW_TRANSACTIONS + " new transactions deep")
                + ", so they form a cycle; break it, or make one durable");
      }
      handlers++;
      newTransactions += newTransaction ? 1 : 0;
    }

    void leave(boolean newTransaction) {
      handlers--;
      newTransactions -= newTransaction ? 1 : 0;
    }
  }

  Publisher(Engine engine) {
    this.engine = engine;
    context = engine.context;
    scopes = engine.scopes;
  }

  /** Checks the messages and fixes their ids. */
  List<Entry> accept(List<Message> messages) {
    if (messages.size() > Limits.BATCH_MESSAGES) {
      throw new TooLargeException(
          "the batch has " + messages.size() + " messages, over the limit of 10000; split it");
    }
    long now = context.now();
    long bytes = 0;
    List<Entry> entries = new ArrayList<>(messages.size());
    for (Message given : messages) {
      Message message = given;
      for (Extension extension : context.settings().extensions()) {
        message = extension.publishing(message);
      }
      Entry entry;
      try {
        entry = context.composer().accept(message, now);
      } catch (InvalidException e) {
        throw messages.size() == 1 ? e : inItem(entries.size() + 1, e);
      }
      if ((bytes += entry.size()) > Limits.BATCH_BYTES) {
        throw new TooLargeException("the batch is over the limit of 64 MiB; split it");
      }
      entries.add(entry);
    }
    return entries;
  }

  private static InvalidException inItem(int number, InvalidException refusal) {
    String text = "item " + number + ": " + refusal.getMessage();
    return refusal instanceof TooLargeException
        ? new TooLargeException(text)
        : new InvalidException(text);
  }

  List<Published> publish(List<Message> messages) {
    Transactions.Scope scope = scopes.current().orElse(null);
    if (scope != null) {
      return publishIn(scope, messages);
    }
    List<Entry> entries = accept(messages);
    List<Local> locals = claim(entries, true);
    if (any(locals, Mode.INLINE_JOINED)) {
      boolean[] stored = {false};
      try {
        List<Published> published =
            Scopes.unchecked(() -> scopes.inNew(tx -> insertJoined(tx, entries, locals, stored)));
        runInline(locals, Mode.INLINE_NEW_TRANSACTION, null);
        return published;
      } finally {
        if (!stored[0]) {
          engine.memory.complete(locals, false);
        }
      }
    }
    List<Published> published = null;
    try {
      published = engine.store(new Submission(entries, null));
    } finally {
      engine.memory.complete(locals, published != null);
    }
    runInline(locals, Mode.INLINE_NEW_TRANSACTION, null);
    return published;
  }

  List<Published> publishIn(Transactions.Scope scope, List<Message> messages) {
    List<Entry> entries = accept(messages);
    List<Local> locals = claim(entries, Scopes.reportsFate(scope));
    boolean[] stored = {false};
    List<Published> published;
    try {
      if (context.database().hasOneWriter() && any(locals, Mode.INLINE_NEW_TRANSACTION)) {
        throw Scopes.secondWriter("a handler in the mode INLINE_NEW_TRANSACTION");
      }
      published =
          Scopes.unchecked(() ->
              any(locals, Mode.INLINE_JOINED)
                  ? scopes.join(scope, tx -> insertJoined(tx, entries, locals, stored))
                  : insert(scope, entries, locals, stored));
    } finally {
      if (!stored[0]) {
        engine.memory.complete(locals, false);
      }
    }
    runInline(locals, Mode.INLINE_NEW_TRANSACTION, null);
    return published;
  }

  /**
   * Writes outbox rows, and runs the joined handlers. From then on the scope frees any queue space.
   */
  private List<Published> insert(
      Transactions.Scope scope, List<Entry> entries, List<Local> locals, boolean[] stored) {
    write(scope, OutboxRecord.publishAll(entries));
    if (any(locals, Mode.IN_MEMORY)) {
      scope.afterCompletion(committed -> engine.memory.complete(locals, committed));
    }
    stored[0] = true;
    runInline(locals, Mode.INLINE_JOINED, scope);
    return entries.stream().map(entry -> new Published(entry.id(), false)).toList();
  }

  private List<Published> insertJoined(
      OpenTransaction transaction, List<Entry> entries, List<Local> locals, boolean[] stored) {
    List<Published> published = insert(transaction.scope(), entries, locals, stored);
    // Each handler's part has checked that.
    transaction.seenAlive();
    return published;
  }

  /** Writes outbox records that commit or roll back with this transaction. */
  void write(Transactions.Scope scope, List<OutboxRecord> records) {
    try {
      scopes.write(scope, records);
    } catch (SQLException e) {
      if (Database.isOtherStore(e)) {
        throw new InvalidException(
            "cannot write to the outbox in this transaction: "
                + Database.reason(e)
                + "; route Onward's calls to its own database");
      }
      throw context.database().isOutage(e)
          ? Database.unavailable(e)
          : new OnwardException(
              "cannot write to the outbox in this transaction: " + Database.reason(e), e);
    }
    if (scope instanceof CallerScope) {
      context.signals().expectOutbox(context.now());
    }
    scope.afterCompletion(committed -> {
      if (committed) {
        context.signals().append();
      }
    });
  }

  /** Finds the local deliveries, and notes them in their entries so that routing skips them. */
  private List<Local> claim(List<Entry> entries, boolean commitIsSeen) {
    if (!hasLocalModes) {
      return List.of();
    }
    List<Local> locals = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      List<String> taken = new ArrayList<>();
      for (Definition definition : context.catalog().onTopic(entry.topic())) {
        Subscription.Code code = context.catalog().code(definition);
        if (code == null
            || code.mode() == Mode.DURABLE
            || definition.paused()
            || entry.due() > entry.published()
            || !definition.passes(entry.headers())) {
          continue;
        }
        // Whether a keyed message is a repeat, and so must not run, is known only once it is
        // appended.
        boolean plain = commitIsSeen && !Ids.isDerived(entry.uuid()) && entry.reply().to() == null;
        if (code.mode() != Mode.IN_MEMORY || (plain && engine.memory.reserve(entry))) {
          locals.add(new Local(definition, code, entry));
          taken.add(definition.getRoutingToken());
        }
      }
      entries.set(i, taken.isEmpty() ? entry : entry.with(new Routing(List.copyOf(taken), 0, "")));
    }
    return List.copyOf(locals);
  }

  /** A joined handler's failure stops the rest. Those with their own transactions all run. */
  private void runInline(List<Local> locals, Mode mode, Transactions.@Nullable Scope scope) {
    RuntimeException failure = null;
    for (Local local : locals) {
      try {
        if (local.code().mode() == mode) {
          Scopes.unchecked(() -> runInline(local, scope));
        }
      } catch (RuntimeException e) {
        if (scope != null) {
          throw e;
        } else if (failure == null) {
          failure = e;
        } else if (!failure.equals(e)) {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private List<Outcome> runInline(Local local, Transactions.@Nullable Scope scope)
      throws Exception {
    long start = context.now();
    Item item =
        new Item(
            Task.fresh(Item.UNSTORED, local.entry()),
            local.definition(),
            context.receipts(),
            start);
    Invoker invoker = new Invoker(context, requireNonNull(local.code().handler()));
    Scopes.Work<List<Outcome>> work = transaction -> handle(local, item, invoker, transaction);
    Outcome outcome = Outcome.done();
    DEPTH.get().enter(scope == null);
    try {
      return invoker.around(
          List.of(item), () -> scope == null ? scopes.inNew(work) : scopes.join(scope, work));
    } catch (Exception e) {
      outcome = Errors.classify(e, local.code());
      throw e;
    } finally {
      DEPTH.get().leave(scope == null);
      Attempt attempt = Tries.attempt(outcome, start, context.now());
      context.tell(extension -> extension.attempted(item, attempt));
    }
  }

  private List<Outcome> handle(Local local, Item item, Invoker invoker, OpenTransaction transaction)
      throws Exception {
    Entry entry = local.entry();
    if (isRepeat(local, transaction.sql())) {
      return List.of(Outcome.done());
    }
    List<Outcome> outcomes = invoker.call(List.of(item), transaction);
    if (outcomes.get(0).kind() != Outcome.Kind.DONE) {
      throw new OnwardException(
          "the inline handler of "
              + local.definition().subscription()
              + " did not finish: "
              + outcomes.get(0));
    }
    Entry reply =
        context
            .composer()
            .reply(entry, local.definition().name(), outcomes.get(0), context.now())
            .orElse(null);
    if (reply != null) {
      write(transaction.scope(), List.of(new OutboxRecord.Publish(reply)));
    }
    return outcomes;
  }

  /**
   * A stored message has had its joined handlers, or will have them durably. A handler in a new
   * transaction may have failed after the store, so only its inbox can tell.
   */
  private boolean isRepeat(Local local, Sql sql) throws SQLException {
    Entry entry = local.entry();
    if (!Ids.isDerived(entry.uuid())) {
      return false;
    }
    boolean stored =
        local.code().mode() == Mode.INLINE_JOINED
            && !AliasTable.digests(sql, List.of(entry.uuid())).isEmpty();
    String consumer = InboxTable.consumerOf(local.definition().id());
    return stored || !InboxTable.add(sql, consumer, entry.id(), context.now());
  }

  private static boolean any(List<Local> locals, Mode mode) {
    return !locals.isEmpty() && locals.stream().anyMatch(local -> local.code().mode() == mode);
  }
}

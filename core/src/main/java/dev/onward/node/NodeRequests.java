package dev.onward.node;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Published;
import dev.onward.Requests;
import dev.onward.StoredMessage;
import dev.onward.Topics;
import dev.onward.Transactions;
import dev.onward.append.Submission;
import dev.onward.engine.Replies;
import dev.onward.model.Cursors;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The {@link Requests} of a node. */
record NodeRequests(Engine engine) implements Requests {

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Each stage only passes its result on.
  public CompletableFuture<Answer> request(Message message, Duration timeout) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    CompletableFuture<Entry> reply = new CompletableFuture<>();
    answer.whenComplete((value, failure) -> reply.cancel(false));
    try {
      long deadline = engine.context.now() + Cursors.wait("timeout", timeout).toMillis();
      Entry request = engine.publisher.accept(List.of(addressed(message))).get(0);
      Submission submission = new Submission(List.of(request), null);
      engine.replies.await(request.uuid(), reply);
      engine.queue.add(submission);
      submission
          .future
          .thenCompose(published -> {
            if (published.get(0).duplicate()) {
              engine.watcher.lookForReplies();
            }
            engine.deadlines.unlessDone(
                answer,
                deadline,
                () -> answer.complete(new Answer(request.id(), Optional.empty())));
            return reply.handle((entry, cancelled) -> Optional.<StoredMessage>ofNullable(entry));
          })
          .whenComplete((found, failure) -> {
            if (failure == null) {
              answer.complete(new Answer(request.id(), found));
            } else {
              answer.completeExceptionally(
                  failure instanceof CompletionException ? failure.getCause() : failure);
            }
          });
    } catch (RuntimeException e) {
      answer.completeExceptionally(e);
    }
    return answer;
  }

  @Override
  public Optional<StoredMessage> reply(String messageId) {
    return Ids.parse(messageId).flatMap(id -> engine.read(sql -> Replies.find(sql, id)));
  }

  @Override
  public Group scatter(List<Message> parts, Message result, Duration deadline) {
    if (parts.isEmpty() || parts.stream().anyMatch(part -> part.idempotencyKey().isPresent())) {
      throw new InvalidException(
          "a group needs one part or more, without idempotency keys; give the key to its result");
    }
    if (deadline.isNegative() || deadline.isZero() || deadline.toDays() > 36_500) {
      throw new InvalidException("deadline is " + deadline + "; give from 1ms to 100 years");
    }
    Entry template = engine.publisher.accept(List.of(result)).get(0);
    // A keyed group has an id of its own, which no plain publish with that key can take.
    boolean keyed = Ids.isDerived(template.uuid());
    UUID id = keyed ? Ids.derived("", "group", template.id()) : template.uuid();
    List<Entry> entries = engine.publisher.accept(parts.stream().map(this::addressed).toList());
    for (int i = 0; i < entries.size(); i++) {
      Entry part = entries.get(i);
      UUID partId =
          keyed ? Ids.derived("", "part", id.toString(), Integer.toString(i)) : part.uuid();
      entries.set(
          i,
          part.reissued(partId, 0)
              .with(new Reply(part.reply().to(), part.reply().from(), id, null, false)));
    }
    Entry gathered =
        template
            .reissued(id, 0)
            .with(new Reply(template.reply().to(), template.reply().from(), null, id, false));
    long deadlineAt = engine.context.now() + deadline.toMillis();
    Transactions.Scope scope = engine.scopes.current().orElse(null);
    if (scope == null) {
      return new Group(
          id.toString(),
          engine.store(new Submission(entries, new Submission.Gathering(gathered, deadlineAt))));
    }
    engine.publisher.write(scope, List.of(new OutboxRecord.Scatter(gathered, entries, deadlineAt)));
    return new Group(
        id.toString(), entries.stream().map(part -> new Published(part.id(), false)).toList());
  }

  /** The message with a reply topic, and with exactly one subscription that may answer. */
  private Message addressed(Message message) {
    List<String> names = NodeSubscriptions.matching(engine, message);
    String from = message.replyFrom().orElse(null);
    if (from == null && names.size() > 1) {
      throw new InvalidException(
          "several subscriptions match "
              + Limits.quote(message.topic())
              + ", such as "
              + names.get(0)
              + " and "
              + names.get(1)
              + "; name the subscription whose reply counts");
    }
    if (from != null && !names.contains(from)) {
      throw new InvalidException(
          "subscription "
              + Limits.quote(from)
              + " does not match this message; name one that does");
    }
    return message.replyTo().isPresent() ? message : message.replyTo(Topics.REPLY);
  }
}

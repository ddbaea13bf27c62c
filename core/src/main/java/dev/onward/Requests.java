package dev.onward;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Messages whose sender wants the answer. */
public interface Requests {
  /**
   * Publishes the message, and waits without blocking for its target's response or final failure.
   * At the time-out the work goes on, and {@link #reply} fetches its result. The future completes
   * on one of the engine's threads, and fails as that of {@link Onward#publishAsync} does, or if
   * several subscriptions match and {@link Message#replyFrom} names none of them. It joins no
   * transaction, since its reply would wait for the commit.
   */
  CompletableFuture<Answer> request(Message message, Duration timeout);

  /** The latest reply to the message, once there is one. */
  Optional<StoredMessage> reply(String messageId);

  /**
   * Publishes the parts, and then exactly one result when all have finished or the deadline has
   * passed. The result's body is {@code {groupId, complete, parts: [{id, status, contentType, body
   * or bodyBase64}]}}, where a status is {@code ok}, {@code failed} or {@code unfinished}. Inside a
   * transaction, the group commits or rolls back with it.
   *
   * @param result gives the result's topic, key and headers, and the group's idempotency key
   */
  Group scatter(List<Message> parts, Message result, Duration deadline);

  /**
   * The answer to a request.
   *
   * @param id the request's id
   * @param reply empty if the time-out came first, or this node closed
   */
  record Answer(String id, Optional<StoredMessage> reply) {}

  /**
   * A group that was published.
   *
   * @param id the group's id, which is also the id of its result
   * @param parts the parts, in the order given
   */
  record Group(String id, List<Published> parts) {}
}

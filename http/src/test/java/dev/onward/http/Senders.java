package dev.onward.http;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TargetType.Sender;
import dev.onward.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import tools.jackson.databind.node.ObjectNode;

/** Drives the target type as a node does, for tests of single attempts. */
final class Senders implements AutoCloseable {
  static final int MAX_BODY = 100_000;

  final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  final HttpTargetType type =
      new HttpTargetType(Receiver.VERTX, () -> "https://onward.test/", now::get);

  private final List<Sender> open = new ArrayList<>();

  Sender open(HttpTarget target) throws Exception {
    return open(type.prepare(target.build().settings(), null));
  }

  Sender open(ObjectNode stored) throws Exception {
    Sender sender =
        type.open(Subscription.named("hook").target(new Target("http", stored)), MAX_BODY);
    open.add(sender);
    return sender;
  }

  void advance(Duration time) {
    now.updateAndGet(instant -> instant.plus(time));
  }

  static Outcome send(Sender sender) throws Exception {
    return send(sender, Message.to("order.placed").text("hello"));
  }

  static Outcome send(Sender sender, Message message) throws Exception {
    return start(sender, message).get(60, TimeUnit.SECONDS);
  }

  static CompletableFuture<Outcome> start(Sender sender, Message message) throws Exception {
    return sender.send(new FirstAttempt(message));
  }

  @Override
  public void close() {
    open.forEach(Sender::close);
    type.close();
  }

  private record FirstAttempt(Message message) implements Delivery {
    @Override
    public String subscription() {
      return "hook";
    }

    @Override
    public int attempt() {
      return 1;
    }

    @Override
    public String idempotencyKey() {
      return id();
    }

    @Override
    public String receipt() {
      return "receipt1";
    }

    @Override
    public Transaction transaction() {
      throw new IllegalStateException();
    }

    @Override
    public String id() {
      return "message1";
    }

    @Override
    public String topic() {
      return message.topic();
    }

    @Override
    public byte[] body() {
      return message.body();
    }

    @Override
    public int size() {
      return body().length;
    }

    @Override
    public Optional<String> contentType() {
      return message.contentType();
    }

    @Override
    public Map<String, String> headers() {
      return message.headers();
    }

    @Override
    public Optional<String> key() {
      return message.key();
    }

    @Override
    public Instant publishedAt() {
      return Instant.parse("2027-01-02T03:04:05Z");
    }

    @Override
    public Instant dueAt() {
      return publishedAt();
    }

    @Override
    public Optional<Duration> ttl() {
      return message.ttl();
    }

    @Override
    public Optional<String> replyTo() {
      return message.replyTo();
    }

    @Override
    public Optional<String> correlationId() {
      return Optional.empty();
    }

    @Override
    public boolean failedReply() {
      return false;
    }
  }
}

package dev.onward.http;

import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.TargetType;
import io.netty.handler.codec.http.HttpMethod;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Pushes one subscription's deliveries, on one event loop and over connections of its own. */
final class HttpSender implements TargetType.Sender {
  /** More than is recorded, so that a credential is masked before the text is cut. */
  static final int KEPT_BYTES = 8 << 10;

  private final Context context;
  private final Endpoint endpoint;
  private final String target;
  private final PushHeaders headers;
  private final Answers answers;
  private final @Nullable OAuth2Tokens tokens;
  private final int maxBody;
  private final InstantSource clock;

  HttpSender(
      Context context,
      Subscription subscription,
      HttpSettings settings,
      PushHeaders headers,
      int maxBody,
      InstantSource clock) {
    this.context = context;
    this.headers = headers;
    this.maxBody = maxBody;
    this.clock = clock;
    endpoint = new Endpoint(context, settings.route());
    target = settings.route().url().requestTarget();
    answers = new Answers(settings);
    OAuth2Tokens.Grant grant = settings.oauth2();
    tokens =
        grant == null
            ? null
            : new OAuth2Tokens(context, grant, settings.route(), subscription.timeout(), clock);
  }

  @Override
  public CompletableFuture<Outcome> send(Delivery delivery) {
    Push push = new Push(delivery);
    context.runOnContext(now -> push.start());
    return push;
  }

  @Override
  public void close() {
    endpoint.close();
    if (tokens != null) {
      tokens.close();
    }
  }

  /** One attempt. Cancelling it closes its connection. */
  private final class Push extends CompletableFuture<Outcome> {
    private final Delivery delivery;
    private @Nullable Exchange exchange;
    private @Nullable String token;

    Push(Delivery delivery) {
      this.delivery = delivery;
    }

    @Override
    public boolean cancel(boolean interrupt) {
      boolean cancelled = super.cancel(interrupt);
      if (cancelled) {
        context.runOnContext(now -> {
          if (exchange != null) {
            exchange.abort("the attempt was cancelled");
          }
        });
      }
      return cancelled;
    }

    void start() {
      try {
        boolean wantsReply = delivery.replyTo().isPresent();
        (tokens == null ? post() : postWithToken(tokens, true))
            .map(response -> answers.outcome(response, wantsReply, token, clock))
            .onComplete(this::complete, this::fail);
      } catch (RuntimeException e) {
        completeExceptionally(e);
      }
    }

    private void fail(Throwable failure) {
      complete(answers.classifyFailure(failure, endpoint));
    }

    private Future<Response> postWithToken(OAuth2Tokens source, boolean mayRenew) {
      Future<String> next = source.get();
      boolean cached = next.isComplete();
      return next.compose(value -> {
        token = value;
        return post()
            .compose(response -> {
              if (response.status() != 401 || !cached || !mayRenew) {
                return Future.succeededFuture(response);
              }
              source.refused(value);
              return postWithToken(source, false);
            });
      });
    }

    private Future<Response> post() {
      if (isDone()) {
        return Future.failedFuture("the attempt was cancelled");
      }
      byte[] body = delivery.body();
      // One byte past the limit shows the engine that a reply is too long.
      int maxResponseBytes = delivery.replyTo().isPresent() ? maxBody + 1 : KEPT_BYTES;
      Request request =
          new Request(
              HttpMethod.POST,
              target,
              headers.of(delivery, body, clock.instant()),
              body,
              maxResponseBytes,
              /* decompress= */ true,
              /* repeatable= */ true);
      if (token != null) {
        request.headers().set("Authorization", "Bearer " + token);
      }
      exchange = new Exchange(endpoint, request);
      return exchange.start();
    }
  }
}

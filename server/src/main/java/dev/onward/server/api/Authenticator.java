package dev.onward.server.api;

import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds who sent a request, and whether a route is open to them. */
final class Authenticator {
  static final Caller NOBODY = new Caller("", "anonymous", List.of());

  private static final String SCHEME = "Bearer ";
  private static final long REFRESH_DELAY_MILLIS = 50;

  private final Tokens tokens;
  private final Workers workers;
  private @Nullable CompletableFuture<?> nextRefresh;

  Authenticator(Tokens tokens, Workers workers) {
    this.tokens = tokens;
    this.workers = workers;
  }

  /**
   * The holder of the header's token. The future is complete unless the token may be one that
   * another node has just made, for which the store is read.
   */
  CompletableFuture<Caller> identify(@Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw new Problem(
          401, "Authorization is missing; send \"Bearer TOKEN\", which `onward token` prints");
    }
    String token = header.substring(SCHEME.length()).strip();
    Optional<Caller> known = tokens.authenticate(token);
    if (known.isEmpty() && Tokens.looksScoped(token)) {
      return refreshed()
          .thenApply(done -> tokens.authenticate(token).orElseThrow(Authenticator::unknown));
    }
    return CompletableFuture.completedFuture(known.orElseThrow(Authenticator::unknown));
  }

  static void authorize(Caller caller, Route.Access access, String name) {
    String missing =
        switch (access) {
          case OPEN -> null;
          case PUBLISH -> caller.canPublish() ? null : "publish:TOPIC";
          case CONSUME -> caller.canConsume(name) ? null : "consume:" + name;
          case READ -> caller.canRead() ? null : "read";
          case READ_OR_PUBLISH -> caller.canRead() || caller.canPublish() ? null : "read";
          case ADMIN -> caller.isAdmin() ? null : "admin";
        };
    if (missing != null) {
      throw Call.forbidden(caller, missing);
    }
  }

  /** Requests share one delayed read, so that wrong tokens cannot load the database. */
  private synchronized CompletableFuture<?> refreshed() {
    if (nextRefresh == null) {
      nextRefresh =
          new CompletableFuture<Boolean>()
              .completeOnTimeout(true, REFRESH_DELAY_MILLIS, TimeUnit.MILLISECONDS)
              .thenComposeAsync(due -> refresh());
    }
    return nextRefresh;
  }

  private synchronized CompletableFuture<Boolean> refresh() {
    nextRefresh = null;
    return workers.supply(() -> {
      tokens.refresh();
      return true;
    });
  }

  static Problem unknown() {
    return new Problem(401, "the token in Authorization is unknown or was deleted; use another");
  }
}

package dev.onward.spring;

import dev.onward.Subscription;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.util.ClassUtils;

/** Spring's exceptions that say that something is down or slow, and nothing of the message. */
final class Outages {
  private static final List<Class<? extends Throwable>> TYPES =
      Stream.<Class<? extends Throwable>>concat(
              Stream.of(
                  DataAccessResourceFailureException.class,
                  TransientDataAccessResourceException.class,
                  RecoverableDataAccessException.class,
                  QueryTimeoutException.class,
                  CannotCreateTransactionException.class,
                  TransactionTimedOutException.class),
              present(
                  "client.ResourceAccessException",
                  "client.HttpClientErrorException$TooManyRequests",
                  "client.HttpServerErrorException$BadGateway",
                  "client.HttpServerErrorException$ServiceUnavailable",
                  "client.HttpServerErrorException$GatewayTimeout",
                  "reactive.function.client.WebClientRequestException",
                  "reactive.function.client.WebClientResponseException$TooManyRequests",
                  "reactive.function.client.WebClientResponseException$BadGateway",
                  "reactive.function.client.WebClientResponseException$ServiceUnavailable",
                  "reactive.function.client.WebClientResponseException$GatewayTimeout"))
          .toList();

  private Outages() {}

  static Subscription countAsUnavailable(Subscription subscription) {
    Subscription changed = subscription;
    for (Class<? extends Throwable> type : TYPES) {
      changed = changed.unavailableOn(type);
    }
    return changed;
  }

  private static Stream<Class<? extends Throwable>> present(String... webClasses) {
    ClassLoader loader = Outages.class.getClassLoader();
    return Stream.of(webClasses)
        .map(name -> "org.springframework.web." + name)
        .filter(name -> ClassUtils.isPresent(name, loader))
        .map(name -> ClassUtils.resolveClassName(name, loader).asSubclass(Throwable.class));
  }
}

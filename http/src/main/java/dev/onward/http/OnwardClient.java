package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Durations;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Settlement;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A client of an Onward server. Safe for use by many threads.
 *
 * <p>A call that is safe to repeat is retried while the server is unreachable or overloaded, and
 * then throws {@link UnavailableException}. A refusal throws what an embedded node would, or else
 * {@link RefusedException}.
 */
public final class OnwardClient implements AutoCloseable {
  private static final byte[] EMPTY = {};

  private final ServerCalls server;
  private final Publisher publisher;
  private final ObjectMapper mapper;

  OnwardClient(ServerCalls server, ObjectMapper mapper) {
    this.server = server;
    this.mapper = mapper;
    this.publisher = new Publisher(server);
  }

  /** Builds a client of the server at this URL, such as {@code http://127.0.0.1:7470}. */
  public static OnwardClientBuilder builder(String url) {
    return new OnwardClientBuilder(url);
  }

  /** Escapes text for use as one segment of a path, or as a value in a query. */
  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** Publishes one message as {@link #publish(List)} does. */
  public Published publish(Message message) {
    return publish(List.of(message)).get(0);
  }

  /**
   * Publishes all of the messages, in the order given, or none, and returns once the server has
   * them on disk. One without an idempotency key is given one, so a retry makes no duplicate.
   *
   * @throws UnavailableException if no try was answered. The messages may be stored all the same,
   *     so give your own idempotency keys to those that you would publish again
   */
  public List<Published> publish(List<Message> messages) {
    publisher.checkMayBlock();
    return ServerCalls.await(publishAsync(messages));
  }

  /** Publishes one message as {@link #publishAsync(List)} does. */
  public CompletableFuture<Published> publishAsync(Message message) {
    return publishAsync(List.of(message)).thenApply(all -> all.get(0));
  }

  /**
   * Publishes without blocking. Calls are stored in the order that they were made, through retries.
   * Every failure is reported through the future; what is chained to it must not block.
   */
  public CompletableFuture<List<Published>> publishAsync(List<Message> messages) {
    try {
      Batch batch = new Batch();
      for (Message message : messages) {
        batch.add(message.encoded(mapper));
        if (batch.count() > Limits.BATCH_MESSAGES || batch.bytes() > Limits.BATCH_BYTES) {
          throw new TooLargeException(
              "the batch is over 10000 messages or 64 MiB of JSON; split it");
        }
      }
      return publisher.submit(batch);
    } catch (OnwardException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Publishes the message and waits for its target's response or final failure. At the time-out the
   * work goes on, and {@link #reply} fetches its result.
   */
  public Answer request(Message message, Duration timeout) {
    Message keyed = Batch.keyed(message.encoded(mapper));
    String path =
        "/v1/topics/"
            + escape(keyed.topic())
            + "/requests?timeout="
            + Durations.format(timeout)
            + keyed.replyFrom().map(name -> "&subscription=" + escape(name)).orElse("");
    Request request = server.request("POST", path, ClientWire.headers(keyed), keyed.body(), true);
    Response response = server.retrying(request, timeout, OnwardClient::isReply);
    if (response.status() == 202) {
      return new Answer(server.json(response).path("id").asString(), Optional.empty());
    }
    String id =
        response.header(OnwardHeaders.CORRELATION_ID).orElseThrow(() -> server.notOnward(response));
    return new Answer(id, Optional.of(new Reply(response, mapper)));
  }

  /** The reply to a request, once there is one. */
  public Optional<Reply> reply(String messageId) {
    Request request =
        server.request(
            "GET", "/v1/messages/" + escape(messageId) + "/reply", Map.of(), EMPTY, true);
    return Optional.of(
            server.retrying(
                request, Duration.ZERO, response -> isReply(response) || response.status() == 404))
        .filter(OnwardClient::isReply)
        .map(response -> new Reply(response, mapper));
  }

  /**
   * Takes up to {@code max} deliveries of a pull subscription, waiting up to {@code wait} for any.
   */
  public List<Pulled> pull(String subscription, int max, Duration wait) {
    ObjectNode body =
        JsonNodeFactory.instance.objectNode().put("max", max).put("wait", Durations.format(wait));
    return consume(subscription, "/pull", body, wait).stream()
        .map(item -> new Pulled(item, mapper))
        .toList();
  }

  /** Settles one pulled delivery. {@link Outcome#deferred} extends the time that it has. */
  public Settlement.Result settle(String subscription, Pulled delivery, Outcome outcome) {
    return settle(subscription, List.of(delivery.settlement(outcome))).get(0);
  }

  /**
   * Settles pulled or deferred deliveries, and gives a result for each. If a try took effect and
   * its answer was lost, the retry's result is {@code STALE}.
   */
  public List<Settlement.Result> settle(String subscription, List<Settlement> settlements) {
    if (settlements.isEmpty()) {
      return List.of();
    }
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    settlements.stream()
        .map(each -> ClientWire.json(each, mapper))
        .forEach(body.putArray("items")::add);
    return consume(subscription, "/settle", body, Duration.ZERO).stream()
        .map(item ->
            Settlement.Result.valueOf(item.path("result").asString().toUpperCase(Locale.ROOT)))
        .toList();
  }

  /**
   * Makes any JSON call of the HTTP API. Only a {@code GET} is retried.
   *
   * @param path with its query, such as {@code /v1/parked?limit=10}; see {@link #escape}
   * @return the answer, or a missing node if it has no body
   */
  public JsonNode call(String method, String path, @Nullable JsonNode body) {
    return server.json(
        body == null
            ? send(method, path, Map.of(), EMPTY)
            : send(method, path, ServerCalls.JSON, JsonMapper.shared().writeValueAsBytes(body)));
  }

  /** As {@link #call}, for a call whose body or answer is not JSON. */
  public Response send(String method, String path, Map<String, String> headers, byte[] body) {
    return server.retrying(
        server.request(method, path, headers, body, method.equalsIgnoreCase("GET")));
  }

  /** Waits for the publishes that were started, and then ends any other call. */
  @Override
  public void close() {
    publisher.close();
    server.close();
  }

  ObjectMapper mapper() {
    return mapper;
  }

  ServerCalls getServerCalls() {
    return server;
  }

  private List<JsonNode> consume(String subscription, String action, JsonNode body, Duration wait) {
    String path = "/v1/subscriptions/" + escape(subscription) + action;
    Request request =
        server.request(
            "POST", path, ServerCalls.JSON, JsonMapper.shared().writeValueAsBytes(body), true);
    return server.items(server.retrying(request, wait, response -> false));
  }

  /** Tells a failed reply from the 502 of a proxy that cannot reach the server. */
  private static boolean isReply(Response response) {
    return response.header(OnwardHeaders.REPLY_STATUS).isPresent();
  }

  /**
   * The answer to a request.
   *
   * @param id the request's id
   * @param reply empty if the time-out came first
   */
  public record Answer(String id, Optional<Reply> reply) {}
}

package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.PUBLISH;
import static dev.onward.server.api.Route.Body.BATCH;
import static dev.onward.server.api.Route.Body.MESSAGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.ConflictException;
import dev.onward.Durations;
import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Producer;
import dev.onward.Published;
import dev.onward.Requests;
import dev.onward.http.OnwardHeaders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** The ways to publish: one message, a batch, CloudEvents, a request and a group. */
record PublishRoutes(Onward onward, Workers workers) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** Separates clients' producer names from those of sources and of Java applications. */
  private static final String PRODUCER_PREFIX = "http/";

  List<Route> routes() {
    return List.of(
        Route.of("POST /v1/topics/{topic}/messages", PUBLISH, MESSAGE, this::publish)
            .withContentEncoding(),
        Route.of("POST /v1/messages", PUBLISH, BATCH, this::batch),
        Route.of("POST /v1/events", PUBLISH, BATCH, this::events).withContentEncoding(),
        Route.of(
                "POST /v1/topics/{topic}/requests?timeout&subscription",
                PUBLISH,
                MESSAGE,
                this::request)
            .withContentEncoding(),
        Route.of("POST /v1/groups", PUBLISH, BATCH, this::group),
        Route.of(
            "DELETE /v1/producers/{name}", PUBLISH, workers.blocking(this::releaseProducerKeys)));
  }

  private CompletableFuture<Reply> publish(Call call) {
    return answer(call, publishMessages(call, List.of(message(call))), PublishRoutes::acceptedOne);
  }

  private CompletableFuture<Reply> batch(Call call) {
    MessageHeaders.refuseOptions(call.headers());
    return parseAndPublish(
        call,
        () -> Json.batch(call.jsonBody(), parser -> Message.fromJson(Json.tree(parser))),
        PublishRoutes::acceptedAll);
  }

  private CompletableFuture<Reply> events(Call call) {
    CloudEvents.Mode mode = CloudEvents.mode(call.headers());
    return parseAndPublish(
        call,
        () -> CloudEvents.read(mode, call),
        mode == CloudEvents.Mode.BATCH ? PublishRoutes::acceptedAll : PublishRoutes::acceptedOne);
  }

  private CompletableFuture<Reply> request(Call call) {
    MessageHeaders.refuseProducer(call.headers());
    Message message = message(call);
    Fields query = call.query();
    CompletableFuture<Requests.Answer> answer =
        onward
            .requests()
            .request(
                query.text("subscription").map(message::replyFrom).orElse(message),
                Call.waitTime(query, "timeout", DEFAULT_TIMEOUT));
    return answer(
        call,
        call.whileConnected(answer),
        got ->
            got.reply()
                .map(reply -> MessageRoutes.reply(got.id(), reply))
                .orElseGet(() -> stillWorking(got.id())));
  }

  private CompletableFuture<Reply> group(Call call) {
    return answer(
        call,
        workers.supply(() -> scatter(call)),
        group ->
            Reply.json(202, Json.items(group.parts(), Views::published).put("id", group.id())));
  }

  private Requests.Group scatter(Call call) {
    MessageHeaders.refuseOptions(call.headers());
    MessageHeaders.refuseProducer(call.headers());
    Fields fields = call.fields("parts", "result", "deadline");
    List<Message> parts =
        Json.list(fields, "parts", json -> call.permitted(Message.fromJson(json)));
    JsonNode result =
        fields
            .node("result")
            .orElseThrow(() -> new InvalidException("result is missing; add one with a topic"));
    Duration deadline = Durations.parse("deadline", fields.required("deadline"));
    return onward.requests().scatter(parts, call.permitted(Message.fromJson(result)), deadline);
  }

  private Reply releaseProducerKeys(Call call) {
    getProducer("name", call.name()).releaseKeys();
    return Reply.NO_CONTENT;
  }

  private CompletableFuture<List<Published>> publishMessages(Call call, List<Message> messages) {
    String producerName = MessageHeaders.getProducerName(call.headers());
    return producerName == null
        ? onward.publishAsync(messages)
        : getProducer(OnwardHeaders.PRODUCER, producerName).publishAsync(messages);
  }

  private Producer getProducer(String field, String name) {
    int maxBytes = Limits.NAME_BYTES - PRODUCER_PREFIX.length();
    if (name.getBytes(UTF_8).length > maxBytes) {
      throw new InvalidException(field + " is longer than " + maxBytes + " bytes; shorten it");
    }
    return onward.producer(PRODUCER_PREFIX + name);
  }

  private static Message message(Call call) {
    return call.permitted(MessageHeaders.read(Message.to(call.name()), call.headers()))
        .bytes(call.body());
  }

  /** A worker parses, and is free again while the engine stores. */
  private CompletableFuture<Reply> parseAndPublish(
      Call call, Supplier<List<Message>> parser, Function<List<Published>, Reply> view) {
    return answer(
        call,
        workers
            .supply(() -> parser.get().stream().map(call::permitted).toList())
            .thenCompose(messages -> publishMessages(call, messages)),
        view);
  }

  /** Writes the answer on the event loop, since the engine's thread has better things to do. */
  private static <T> CompletableFuture<Reply> answer(
      Call call, CompletableFuture<T> stored, Function<T, Reply> view) {
    return stored.handleAsync(
        (result, failure) -> {
          if (failure == null) {
            return view.apply(result);
          }
          return Problem.unwrap(failure) instanceof ConflictException reused
              ? new Problem(422, reused.getMessage()).toReply()
              : Problem.of(failure).toReply();
        },
        call.exchange());
  }

  private static Reply acceptedOne(List<Published> all) {
    return Reply.json(202, Views.published(all.get(0)));
  }

  private static Reply acceptedAll(List<Published> all) {
    return Reply.json(202, Json.items(all, Views::published));
  }

  private static Reply stillWorking(String id) {
    return Reply.json(202, Json.object().put("id", id))
        .with(Map.of("Location", "/v1/messages/" + id + "/reply"));
  }
}

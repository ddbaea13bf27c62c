package dev.onward.server.console;

import dev.onward.Fields;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.MessageStatus;
import dev.onward.Messages;
import dev.onward.NotFoundException;
import dev.onward.Operations;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.server.console.Routes.Access;
import dev.onward.server.console.view.Event;
import dev.onward.server.console.view.Field;
import dev.onward.server.console.view.Links;
import dev.onward.server.console.view.Params;
import dev.onward.server.console.view.Show;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Recent messages, the timeline of one, and the form for a test message. */
final class MessagePages {
  static final Field CONTENT_TYPE = Field.text("contentType", "Content type", "", "");
  static final Field HEADERS = Field.area("headers", "Headers", "{\"region\": \"eu\"}", "");

  private static final int RECENT = 50;
  private static final Set<State> CANCELLABLE =
      Set.of(State.WAITING, State.SCHEDULED, State.RETRYING, State.RUNNING, State.AWAITING);
  private static final List<Field> FIELDS =
      List.of(
          Field.text("topic", "Topic", "order.placed", "").widened(),
          Field.area("body", "Body", "", "Sent in UTF-8, with LF for line breaks."),
          CONTENT_TYPE,
          Field.text("key", "Key", "", "Optional. For ordering."),
          Field.text("delay", "Delay", "", "Optional, such as 30s."),
          HEADERS);

  private MessagePages() {}

  static void addTo(Routes routes) {
    routes.get(
        "/messages", visit -> visit.attempt(() -> find(visit), () -> list(visit, List.of())));
    routes.get("/messages/:id", MessagePages::show);
    routes.get(
        "/messages/:id/body",
        visit -> visit.download(status(visit).orElseThrow(() -> missing(visit)).message()));
    routes.get("/messages/:id/originals/:index", MessagePages::original);
    routes.post("/messages/:id/cancel", MessagePages::cancel);
    routes.get("/new/message", Access.PUBLISH, visit -> form(visit, suggestion(visit)));
    routes.post(
        "/new/message",
        Access.PUBLISH,
        visit -> visit.attempt(() -> publish(visit), () -> form(visit, visit.form())));
  }

  /** The headers that were typed into a form. */
  static Map<String, String> headers(Params form) {
    JsonNode typed = JsonNodeFactory.instance.objectNode().set("headers", HEADERS.object(form));
    return Fields.of("", typed, "headers").textMap("headers");
  }

  private static void find(Visit visit) {
    String text = visit.query().trimmed("q").orElse(">");
    Messages messages = visit.onward().messages();
    if (text.matches("[\\w-]{1,255}") && messages.status(text).isPresent()) {
      visit.redirect(Links.message(text));
      return;
    }
    List<StoredMessage> newestFirst = new ArrayList<>(messages.tail(text, RECENT, null).items());
    Collections.reverse(newestFirst);
    list(visit, newestFirst);
  }

  private static void list(Visit visit, List<StoredMessage> items) {
    visit.render("messages", Map.of("query", visit.query(), "items", items));
  }

  private static void show(Visit visit) {
    String id = visit.part("id");
    Optional<MessageStatus> status = status(visit);
    List<MessageStatus.DeliveryStatus> deliveries =
        status.map(MessageStatus::deliveries).orElse(List.of());
    List<Event> events =
        new ArrayList<>(Event.actions(id, visit.onward().operations().actionsOn(id)));
    deliveries.forEach(each -> events.addAll(Event.attempts(each.subscription(), each.attempts())));
    events.sort(Event.OLDEST_FIRST);
    status.ifPresent(found -> events.add(0, Event.published(found.message())));
    if (events.isEmpty()) {
      throw missing(visit);
    }
    Map<String, Object> values = new HashMap<>(Map.of("id", id, "events", events));
    values.put(
        "cancellable", deliveries.stream().anyMatch(each -> CANCELLABLE.contains(each.state())));
    status.ifPresent(found -> values.put("status", found));
    visit.render("message", values);
  }

  private static void original(Visit visit) {
    List<Operations.Action> actions = visit.onward().operations().actionsOn(visit.part("id"));
    String index = visit.part("index");
    StoredMessage original =
        index.matches("\\d{1,9}") && Integer.parseInt(index) < actions.size()
            ? actions.get(Integer.parseInt(index)).original()
            : null;
    if (original == null) {
      throw new NotFoundException("the message has no such edit");
    }
    visit.download(original);
  }

  private static void cancel(Visit visit) {
    int count = visit.onward().messages().cancel(visit.part("id"));
    boolean inProgress =
        status(visit).stream()
            .flatMap(message -> message.deliveries().stream())
            .anyMatch(delivery ->
                delivery.state() == State.RUNNING || delivery.state() == State.AWAITING);
    visit.redirect(
        Links.message(visit.part("id")),
        "Cancelled "
            + Show.deliveries(count)
            + "."
            + (inProgress
                ? " An attempt is in progress. It may succeed, but is not retried."
                : ""));
  }

  private static Optional<MessageStatus> status(Visit visit) {
    return visit.onward().messages().status(visit.part("id"));
  }

  private static NotFoundException missing(Visit visit) {
    return new NotFoundException(
        "there is no message " + Limits.quote(visit.part("id")) + "; it may be past the retention");
  }

  /** A message to start from, which the subscription that the query names would take. */
  private static Params suggestion(Visit visit) {
    Params values =
        Params.NONE.with("body", "{\n  \"test\": true\n}").with("contentType", "application/json");
    Optional<String> name = visit.query().find("for");
    if (name.isEmpty()) {
      return values;
    }
    Subscription subscription = SubscriptionPages.find(visit, name.get()).subscription();
    ObjectNode headers = JsonNodeFactory.instance.objectNode();
    subscription.filter().forEach((header, anyOf) -> headers.put(header, anyOf.get(0)));
    return values
        .with("topic", subscription.topics().get(0).replaceAll("[*>]", "test"))
        .with("headers", Show.text(headers));
  }

  private static void form(Visit visit, Params values) {
    visit.render("messageForm", Map.of("values", values, "fields", FIELDS));
  }

  private static void publish(Visit visit) {
    Params form = visit.form();
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("body", form.get("body").replace("\r\n", "\n"));
    Stream.of("topic", "contentType", "key", "delay")
        .forEach(name -> json.put(name, form.trimmed(name).orElse(null)));
    Message message = Message.fromJson(json).headers(headers(form));
    if (!visit.caller().canPublish(message.topic())) {
      throw new Refusal(
          403, "your token has no publish scope for " + Limits.quote(message.topic()));
    }
    visit.redirect(Links.message(visit.onward().publish(message).id()));
  }
}

package dev.onward.server.console;

import dev.onward.NotFoundException;
import dev.onward.Parked;
import dev.onward.StoredMessage;
import dev.onward.server.console.view.Body;
import dev.onward.server.console.view.Event;
import dev.onward.server.console.view.Field;
import dev.onward.server.console.view.Links;
import dev.onward.server.console.view.Params;
import dev.onward.server.console.view.Show;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** One parked delivery: its error, the editor, and retrying or discarding it. */
final class RepairPages {
  private static final Field TOPIC =
      Field.text("topic", "Topic", "order.placed", "It is published anew on this topic.");

  private RepairPages() {}

  static void addTo(Routes routes) {
    routes.get(
        "/parked/:id",
        visit -> {
          Parked parked = find(visit);
          show(visit, parked, values(parked.message()));
        });
    routes.get("/parked/:id/body", visit -> visit.download(find(visit).message()));
    routes.post(
        "/parked/:id/retry",
        visit -> {
          Parked parked = find(visit);
          visit.attempt(() -> retry(visit, parked), () -> show(visit, parked, visit.form()));
        });
    routes.post(
        "/parked/:id/discard",
        visit -> {
          visit.onward().parked().discard(visit.part("id"));
          visit.redirect("/parked", "The delivery is discarded.");
        });
  }

  private static Parked find(Visit visit) {
    return visit
        .onward()
        .parked()
        .get(visit.part("id"))
        .orElseThrow(() ->
            new NotFoundException(
                "this delivery is not parked; someone may have retried or discarded it"));
  }

  private static void show(Visit visit, Parked parked, Params values) {
    String id = parked.message().id();
    List<Event> events =
        new ArrayList<>(Event.actions(id, visit.onward().operations().actionsOn(id)));
    events.addAll(
        Event.attempts(Objects.requireNonNullElse(parked.subscription(), ""), parked.attempts()));
    events.sort(Event.OLDEST_FIRST);
    List<Field> fields = new ArrayList<>(List.of(MessagePages.CONTENT_TYPE, MessagePages.HEADERS));
    if (parked.subscription() == null) {
      fields.add(0, TOPIC);
    } else {
      fields.add(ParkedQuery.NEW_KEY);
    }
    visit.render(
        "repair",
        Map.of(
            "parked", parked,
            "body", Body.of(parked.message()),
            "values", values,
            "fields", fields,
            "events", events,
            "maxBody", visit.onward().operations().maxBody()));
  }

  private static Params values(StoredMessage message) {
    Body body = Body.of(message);
    return Params.NONE
        .with("body", body.isEditable() ? body.editable() : null)
        .with("topic", message.topic())
        .with("contentType", message.contentType().orElse(null))
        .with("headers", Show.text(JsonMapper.shared().valueToTree(message.headers())));
  }

  private static void retry(Visit visit, Parked parked) {
    visit.onward().parked().retry(parked.id(), edit(parked, visit.form()));
    if (parked.subscription() == null) {
      visit.redirect("/parked", "The message is published anew.");
    } else {
      visit.redirect(
          Links.message(parked.message().id()),
          "The delivery is on its way to " + parked.subscription() + " again.");
    }
  }

  /** Names only what differs, because any edit gives the delivery a new idempotency key. */
  private static Parked.Edit edit(Parked parked, Params form) {
    StoredMessage message = parked.message();
    Body body = Body.of(message);
    Optional<byte[]> bytes = form.find("upload").map(Body::fromBase64);
    if (bytes.isEmpty() && body.isEditable()) {
      bytes = body.edited(form.get("body"));
    }
    Map<String, String> headers = MessagePages.headers(form);
    String type = form.get("contentType");
    String topic = form.get("topic");
    return new Parked.Edit(
        bytes.filter(given -> !Arrays.equals(given, message.body())).orElse(null),
        type.equals(message.contentType().orElse("")) ? null : type.strip(),
        Map.copyOf(headers).equals(Map.copyOf(message.headers())) ? null : headers,
        parked.subscription() != null || topic.equals(message.topic()) ? null : topic.strip(),
        form.has("newKey"));
  }
}

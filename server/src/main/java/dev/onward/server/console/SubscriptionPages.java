package dev.onward.server.console;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.Target;
import dev.onward.server.UrlMasking;
import dev.onward.server.api.NewSecrets;
import dev.onward.server.console.Routes.Access;
import dev.onward.server.console.view.Concern;
import dev.onward.server.console.view.Field;
import dev.onward.server.console.view.Links;
import dev.onward.server.console.view.Params;
import dev.onward.server.console.view.Show;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The list of subscriptions, the page of one, and what can be done to it. */
final class SubscriptionPages {
  private static final int PAGE = 50;
  private static final int GROUPS = 5;
  private static final List<Field> REPLAY =
      List.of(
          Field.text(
                  "since",
                  "Published since",
                  "2h",
                  "How long ago, or a time such as 2030-01-31T09:00:00Z.")
              .widened(),
          Field.text("until", "Until", "now", "").widened(),
          ParkedQuery.NEW_KEY);

  private final Pulse pulse;

  SubscriptionPages(Pulse pulse) {
    this.pulse = pulse;
  }

  void addTo(Routes routes) {
    routes.get("/subscriptions", this::list);
    routes.get("/subscriptions/:name", SubscriptionPages::show);
    routes.get("/new/subscription", Access.ADMIN, visit -> form(visit, "", SubscriptionForm.BLANK));
    routes.post(
        "/new/subscription",
        visit -> visit.attempt(() -> create(visit), () -> form(visit, "", visit.form())));
    routes.get(
        "/subscriptions/:name/edit",
        Access.ADMIN,
        visit -> form(visit, visit.part("name"), SubscriptionForm.values(editable(visit))));
    routes.post("/subscriptions/:name/edit", this::edit);
    change(routes, "pause", this::pause);
    change(routes, "resume", this::resume);
    change(routes, "replay", this::replay);
    change(routes, "delete", this::delete);
  }

  static SubscriptionStatus find(Visit visit, String name) {
    return visit
        .onward()
        .subscriptions()
        .get(name)
        .orElseThrow(() -> new NotFoundException("there is no subscription " + Limits.quote(name)));
  }

  private static void change(Routes routes, String verb, BiConsumer<Visit, String> action) {
    routes.post(
        "/subscriptions/:name/" + verb,
        visit -> visit.attempt(() -> action.accept(visit, visit.part("name")), () -> show(visit)));
  }

  private void changed(Visit visit, String next, String notice) {
    pulse.outdate();
    visit.redirect(next, notice);
  }

  private void list(Visit visit) {
    Params query = visit.query();
    boolean all = query.without("after").isEmpty();
    Page<SubscriptionStatus> page =
        all ? visit.onward().subscriptions().list(PAGE, visit.after()) : search(query);
    visit.render("subscriptions", Map.of("query", query, "page", page));
  }

  private Page<SubscriptionStatus> search(Params query) {
    String text = query.get("q").strip().toLowerCase(Locale.ROOT);
    List<SubscriptionStatus> found =
        pulse.read().subscriptions().stream()
            .filter(status -> status.subscription().name().compareTo(query.get("after")) > 0)
            .filter(status -> mentions(status.subscription(), text))
            .filter(status -> !query.has("show") || !Concern.of(status, List.of()).isEmpty())
            .sorted(Comparator.comparing(status -> status.subscription().name()))
            .limit(PAGE + 1)
            .toList();
    return found.size() <= PAGE
        ? new Page<>(found, null)
        : new Page<>(found.subList(0, PAGE), found.get(PAGE - 1).subscription().name());
  }

  private static boolean mentions(Subscription subscription, String text) {
    return Stream.concat(Stream.of(subscription.name()), subscription.topics().stream())
        .anyMatch(word -> word.toLowerCase(Locale.ROOT).contains(text));
  }

  private static void show(Visit visit) {
    String name = visit.part("name");
    SubscriptionStatus status = find(visit, name);
    List<Parked.Group> groups =
        status.count(State.PARKED) == 0 ? List.of() : visit.onward().parked().groups();
    ObjectNode json =
        UrlMasking.maskDefinition(visit.caller(), status.subscription().toJson())
            .remove(List.of("name"));
    List<String> routing = List.of("topics", "filter", "from", "target");
    visit.render(
        "subscription",
        Map.of(
            "status", status,
            "groups",
                groups.stream()
                    .filter(group -> name.equals(group.subscription()))
                    .limit(GROUPS)
                    .toList(),
            "routing", Show.facts(json.deepCopy().retain(routing)),
            "policy", Show.facts(json.remove(routing)),
            "replay", REPLAY));
  }

  private static void form(Visit visit, String name, Params values) {
    visit.render(
        "subscriptionForm",
        Map.of(
            "name",
            name,
            "values",
            values,
            "routing",
            name.isEmpty() ? SubscriptionForm.NEW_ROUTING : SubscriptionForm.ROUTING,
            "target",
            SubscriptionForm.TARGET,
            "retry",
            SubscriptionForm.RETRY,
            "limits",
            SubscriptionForm.LIMITS));
  }

  private void create(Visit visit) {
    String name = Subscription.named(visit.form().get("name").strip()).name();
    if (visit.onward().subscriptions().get(name).isPresent()) {
      throw new ConflictException(
          "subscription " + Limits.quote(name) + " exists; edit it, or choose another name");
    }
    save(visit, SubscriptionForm.read(name, visit.form(), null));
  }

  private void edit(Visit visit) {
    Subscription before = editable(visit);
    visit.attempt(
        () -> save(visit, SubscriptionForm.read(before.name(), visit.form(), before)),
        () -> form(visit, before.name(), visit.form()));
  }

  private void save(Visit visit, Subscription given) {
    List<String> made = NewSecrets.put(visit.onward().subscriptions(), given).secrets();
    if (made.isEmpty()) {
      changed(visit, Links.subscription(given.name()), "The subscription is saved.");
    } else {
      pulse.outdate();
      visit.render("secret", Map.of("subscription", given, "secret", made.get(0)));
    }
  }

  private static Subscription editable(Visit visit) {
    Subscription subscription = find(visit, visit.part("name")).subscription();
    if (subscription.target().type().equals(Target.JAVA.type())) {
      throw new ConflictException(
          subscription + " belongs to a Java application; change it in that application's code");
    }
    return subscription;
  }

  private void pause(Visit visit, String name) {
    visit.onward().subscriptions().pause(name);
    changed(visit, Links.subscription(name), "");
  }

  private void resume(Visit visit, String name) {
    visit.onward().subscriptions().resume(name);
    changed(visit, Links.subscription(name), "Deliveries have resumed.");
  }

  private void replay(Visit visit, String name) {
    Params form = visit.form();
    Instant since =
        ParkedQuery.time(form, "since")
            .orElseThrow(() ->
                new InvalidException("since is missing; say how far back to replay, such as 2h"));
    long count =
        visit
            .onward()
            .subscriptions()
            .replay(name, since, ParkedQuery.time(form, "until").orElse(null), form.has("newKey"));
    changed(
        visit,
        Links.subscription(name),
        count == 0
            ? "No kept message of that time matches, so nothing is replayed."
            : "Replaying " + Show.count(count, "message") + ".");
  }

  private void delete(Visit visit, String name) {
    visit.onward().subscriptions().delete(editable(visit).name(), visit.form().has("force"));
    changed(visit, "/subscriptions", "Deleted " + name + ".");
  }
}

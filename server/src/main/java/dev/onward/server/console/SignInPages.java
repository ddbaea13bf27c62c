package dev.onward.server.console;

import dev.onward.server.Caller;
import dev.onward.server.console.Routes.Access;
import dev.onward.server.console.view.Params;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Signing in, by token or by one-time link, and signing out. */
final class SignInPages {
  /** A path on this server. Browsers read two slashes, or a backslash, as another host. */
  private static final Pattern LOCAL = Pattern.compile("/(?!/)[!-\\[\\]-~]*");

  private final SignIns signIns;

  SignInPages(SignIns signIns) {
    this.signIns = signIns;
  }

  /** Asks a stranger to sign in, and then to come back if it was a page that they wanted. */
  static void ask(Visit visit, boolean comeBack) {
    if (!comeBack) {
      throw new Refusal(
          401, "your sign-in has ended, so nothing was changed; sign in and try again");
    }
    String next = visit.address();
    visit.redirect(Params.NONE.with("next", next.equals("/") ? null : next).link("/sign-in"));
  }

  void addTo(Routes routes) {
    routes.get("/sign-in", Access.ANYONE, this::open);
    routes.post("/sign-in", Access.ANYONE, this::withToken);
    routes.post("/sign-out", Access.READ, this::signOut);
  }

  private void open(Visit visit) {
    Params query = visit.query();
    Optional<Caller> linked = query.find("link").flatMap(signIns::useLink);
    if (linked.isEmpty() && visit.may(Access.READ)) {
      visit.redirect(next(query));
    } else if (query.has("link")) {
      signIn(
          visit, query, linked, "this link was used before, or has expired; sign in with a token");
    } else {
      form(visit, query);
    }
  }

  private void withToken(Visit visit) {
    Params form = visit.form();
    signIn(
        visit,
        form,
        form.trimmed("token").flatMap(signIns::holderOf),
        "this server knows no such token");
  }

  private void signIn(Visit visit, Params params, Optional<Caller> found, String otherwise) {
    visit.attempt(
        () -> {
          Caller caller = found.orElseThrow(() -> new Refusal(401, otherwise));
          if (!caller.canRead()) {
            throw new Refusal(
                403, "this token cannot open the console; use one with the read or admin scope");
          }
          visit.cookies().signIn(signIns.begin(caller));
          visit.redirect(next(params));
        },
        () -> form(visit, params));
  }

  private void signOut(Visit visit) {
    visit.cookies().signIn().ifPresent(signIns::end);
    visit.cookies().signOut();
    visit.redirect("/sign-in", "You are signed out.");
  }

  private static void form(Visit visit, Params params) {
    visit.render("signIn", Map.of("next", next(params)));
  }

  private static String next(Params params) {
    return params.find("next").filter(LOCAL.asMatchPredicate()).orElse("/");
  }
}

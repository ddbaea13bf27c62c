package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Onward;
import dev.onward.StoredMessage;
import dev.onward.UnavailableException;
import dev.onward.server.Caller;
import dev.onward.server.console.view.Frame;
import dev.onward.server.console.view.Params;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request to the console, and the ways to answer it. Used by one thread at a time. */
final class Visit {
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(ContentType.Html);

  private final RoutingContext context;
  private final Onward onward;
  private final Cookies cookies;
  private @Nullable Caller caller;
  private Params form = Params.NONE;
  private String error = "";

  Visit(RoutingContext context, Onward onward, Cookies cookies, @Nullable Caller caller) {
    this.context = context;
    this.onward = onward;
    this.cookies = cookies;
    this.caller = caller;
  }

  Caller caller() {
    return requireNonNull(caller);
  }

  void knownAs(Caller known) {
    caller = known;
  }

  boolean may(Routes.Access access) {
    return caller != null && access.allows(caller);
  }

  /** The node, recording what is done under the caller's name. */
  Onward onward() {
    return onward.as(caller().name());
  }

  Cookies cookies() {
    return cookies;
  }

  /** The part of the path that the route calls by this name. */
  String part(String name) {
    return Limits.name(name, context.pathParam(name));
  }

  /** The path and query. */
  String address() {
    String query = context.request().query();
    return context.request().path() + (query == null ? "" : "?" + query);
  }

  Params query() {
    return Params.parse(context.request().query());
  }

  /** The cursor of the page that is asked for. */
  @Nullable String after() {
    return query().find("after").orElse(null);
  }

  /** Takes a posted form, if it comes from one of the console's own pages. */
  void accept(Params posted) {
    String site = context.request().getHeader("Sec-Fetch-Site");
    if ((site != null && !site.equals("same-origin"))
        || !MessageDigest.isEqual(posted.get("csrf").getBytes(UTF_8), csrf().getBytes(UTF_8))) {
      throw new Refusal(
          403, "the form is out of date, or came from another site; reload its page and try again");
    }
    form = posted;
  }

  Params form() {
    return form;
  }

  /** Runs an action. If it is refused, shows the form again with the reason and what was typed. */
  void attempt(Runnable action, Runnable showForm) {
    try {
      action.run();
    } catch (InvalidException | ConflictException | UnavailableException | Refusal e) {
      error = String.valueOf(e.getMessage());
      context.response().setStatusCode(Refusal.statusOf(e));
      showForm.run();
    }
  }

  void render(String template, Map<String, ?> values) {
    boolean refresh = context.request().headers().contains("Onward-Live");
    Map<String, Object> all = new HashMap<>(values);
    all.put(
        "frame",
        new Frame(
            caller,
            csrf(),
            cookies.origin(),
            address(),
            refresh ? "" : cookies.takeNotice(),
            error));
    StringOutput page = new StringOutput();
    TEMPLATES.render(template + ".jte", all, page);
    context.response().putHeader("Content-Type", "text/html; charset=utf-8").end(page.toString());
  }

  void problem(int status, String title, String detail) {
    if (context.response().headWritten()) {
      // Half a download must not look like a whole one.
      context.response().reset();
      return;
    }
    error = "";
    context.response().setStatusCode(status).headers().remove("Content-Disposition");
    render("problem", Map.of("title", title, "detail", detail));
  }

  void redirect(String address) {
    context.response().setStatusCode(303).putHeader("Location", address).end();
  }

  void redirect(String address, String notice) {
    cookies.notice(notice);
    redirect(address);
  }

  /** Sends a stored body, which a browser must save and never show, whatever its content type. */
  void download(StoredMessage message) {
    attachment(message.id() + ".bin").end(Buffer.buffer(message.body()));
  }

  HttpServerResponse attachment(String name) {
    return context
        .response()
        .putHeader("Content-Type", "application/octet-stream")
        .putHeader("Content-Security-Policy", "default-src 'none'; sandbox")
        .putHeader(
            "Content-Disposition",
            "attachment; filename=\"" + name.replaceAll("[^\\w.-]", "_") + "\"");
  }

  private String csrf() {
    return SignIns.csrf(cookies.signIn().orElseGet(cookies::visitor));
  }
}

package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import dev.onward.server.Caller;
import dev.onward.server.console.view.Params;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way from a request to a page: who may open it, the form's size and CSRF token, and errors.
 * Pages run on threads of their own, so that a slow search never holds up the API.
 */
final class Routes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);
  private static final int THREADS = 8;
  private static final int QUEUED = 256;
  private static final int SMALL_FORM_BYTES = 16 << 10;

  private final Onward onward;
  private final SignIns signIns;
  private final boolean secureCookies;
  private final List<Route> routes = new ArrayList<>();
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(QUEUED),
          Console.threads("page"));

  /** Who may use a route. */
  enum Access {
    ANYONE,
    READ,
    PUBLISH,
    ADMIN;

    boolean allows(Caller caller) {
      return switch (this) {
        case ANYONE -> true;
        case READ -> caller.canRead();
        case PUBLISH -> caller.canPublish();
        case ADMIN -> caller.isAdmin();
      };
    }
  }

  private record Route(HttpMethod method, String path, Access access, Consumer<Visit> page) {}

  Routes(Onward onward, SignIns signIns, boolean secureCookies) {
    this.onward = onward;
    this.signIns = signIns;
    this.secureCookies = secureCookies;
    workers.allowCoreThreadTimeOut(true);
  }

  /** A page that whoever is signed in may see. */
  void get(String path, Consumer<Visit> page) {
    get(path, Access.READ, page);
  }

  void get(String path, Access access, Consumer<Visit> page) {
    routes.add(new Route(HttpMethod.GET, path, access, page));
  }

  /** A change that needs the admin scope. */
  void post(String path, Consumer<Visit> change) {
    post(path, Access.ADMIN, change);
  }

  void post(String path, Access access, Consumer<Visit> change) {
    routes.add(new Route(HttpMethod.POST, path, access, change));
  }

  void mount(Router router) {
    for (Route route : routes) {
      router.route(route.method(), route.path()).handler(context -> receive(route, context));
    }
    router
        .route()
        .handler(context ->
            fail(visit(context), new NotFoundException("there is no page at this address")));
    router
        .route()
        .failureHandler(
            context -> fail(visit(context), new InvalidException("the address is malformed")));
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }

  private Visit visit(RoutingContext context) {
    Cookies cookies = new Cookies(context.request(), secureCookies);
    return new Visit(
        context, onward, cookies, cookies.signIn().flatMap(signIns::caller).orElse(null));
  }

  private void receive(Route route, RoutingContext context) {
    Visit visit = visit(context);
    HttpServerRequest request = context.request();
    if (request.isEnded()) {
      submit(route, visit, Buffer.buffer());
      return;
    }
    // A text box of 1 MiB can grow sixfold in a form, and a file comes beside it in Base64.
    long limit =
        visit.may(Access.PUBLISH)
            ? (8L << 20) + 2L * onward.operations().maxBody()
            : SMALL_FORM_BYTES;
    Buffer form = Buffer.buffer();
    AtomicLong received = new AtomicLong();
    request.handler(chunk -> {
      long size = received.addAndGet(chunk.length());
      if (size <= limit) {
        form.appendBuffer(chunk);
      } else if (!context.response().ended()) {
        fail(visit, new TooLargeException("the form is too large, or your sign-in has ended"));
      } else if (size > limit + Limits.MAX_BODY_BYTES) {
        request.connection().close();
      }
    });
    request.endHandler(end -> {
      if (received.get() <= limit) {
        submit(route, visit, form);
      }
    });
    request.resume();
  }

  private void submit(Route route, Visit visit, Buffer form) {
    try {
      workers.execute(() -> run(route, visit, form));
    } catch (RejectedExecutionException e) {
      fail(visit, new UnavailableException("the console is busy; try again in a moment"));
    }
  }

  private void run(Route route, Visit visit, Buffer form) {
    try {
      if (route.access() != Access.ANYONE && !visit.may(Access.READ)) {
        visit.cookies().signIn().flatMap(signIns::callerInStore).ifPresent(visit::knownAs);
        if (!visit.may(Access.READ)) {
          SignInPages.ask(visit, route.method().equals(HttpMethod.GET));
          return;
        }
      }
      if (route.access() != Access.ANYONE && !visit.may(route.access())) {
        throw new Refusal(
            403, "your token may only look at this; sign in with one that has the admin scope");
      }
      if (route.method().equals(HttpMethod.POST)) {
        visit.accept(Params.parse(form.toString(UTF_8)));
      }
      route.page().accept(visit);
    } catch (RuntimeException e) {
      fail(visit, e);
    }
  }

  private static void fail(Visit visit, RuntimeException failure) {
    int status = Refusal.statusOf(failure);
    if (status == 500) {
      LOG.error("A page of the console failed", failure);
    }
    String title =
        switch (status) {
          case 403 -> "Not allowed";
          case 404 -> "Not found";
          case 503 -> "Unavailable for now";
          default -> "That did not work";
        };
    visit.problem(
        status,
        title,
        status == 500 ? "The server's log says why." : String.valueOf(failure.getMessage()));
  }
}

package dev.onward.server.console;

import dev.onward.Onward;
import dev.onward.bridges.Sources;
import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import io.vertx.ext.web.Router;
import java.time.InstantSource;
import java.util.concurrent.ThreadFactory;

/** The console of one server. Safe for use by many threads. Close it before the node. */
public final class Console implements AutoCloseable {
  private final SignIns signIns;
  private final Pulse pulse;
  private final Jobs jobs = new Jobs();
  private final Assets assets = new Assets();
  private final Routes routes;

  /**
   * Starts to take the readings that the charts show.
   *
   * @param secureCookies whether browsers reach the server by HTTPS
   */
  public Console(Onward onward, Tokens tokens, Sources sources, boolean secureCookies) {
    signIns =
        new SignIns(
            onward.registry("console"),
            onward.registry("console-links"),
            tokens,
            InstantSource.system());
    pulse = new Pulse(onward);
    routes = new Routes(onward, signIns, secureCookies);
    new SignInPages(signIns).addTo(routes);
    new OverviewPages(pulse, sources).addTo(routes);
    new SubscriptionPages(pulse).addTo(routes);
    MessagePages.addTo(routes);
    new ParkedPages(jobs).addTo(routes);
    RepairPages.addTo(routes);
  }

  /** Serves the console on the router, which must not read request bodies itself. */
  public void mount(Router router) {
    router.route().handler(Assets::protect);
    router.get("/assets/:name").handler(assets::serve);
    routes.mount(router);
  }

  /**
   * A path that signs in as the caller: once, on any node, within a day. It writes to the store.
   */
  public String signInPath(Caller caller) {
    return "/sign-in?link=" + signIns.newLink(caller);
  }

  /** Stops the readings, and each bulk action after its step in hand. */
  @Override
  public void close() {
    routes.close();
    jobs.close();
    pulse.close();
  }

  static ThreadFactory threads(String job) {
    return work -> {
      Thread thread = new Thread(work, "onward-console-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }
}

package dev.onward.bench.repair;

import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Server;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** An HTTP client that is signed in to the console. */
final class ConsoleSession {
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();
  private final String url;

  ConsoleSession(Server server) throws Exception {
    url = server.url();
    String link =
        server.client().call("POST", "/v1/sign-in-links", null).required("url").asString();
    get(link.substring(url.length()));
  }

  /** Fetches a page's HTML. */
  void open(String path) throws Exception {
    int status = get(path);
    Trial.check(status == 200, "the console answered " + status + " for " + path);
  }

  private int get(String path) throws Exception {
    return http.send(
            HttpRequest.newBuilder(URI.create(url + path)).build(),
            HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}

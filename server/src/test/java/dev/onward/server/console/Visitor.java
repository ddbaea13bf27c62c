package dev.onward.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.console.view.Params;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;

/** Someone who uses the console without a browser: cookies, but no script and no redirects. */
final class Visitor {
  private static final Pattern CSRF = Pattern.compile("name=\"csrf\" value=\"(\\w+)\"");

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();
  private final String origin;
  private String csrf = "";

  Visitor(Shop shop) {
    this(shop.server.url());
  }

  Visitor(String origin) {
    this.origin = origin;
  }

  static Visitor signedIn(Shop shop, String token) {
    Visitor visitor = new Visitor(shop);
    assertThat(visitor.signIn(token, "/").statusCode()).isEqualTo(303);
    visitor.get("/sources");
    return visitor;
  }

  static String location(HttpResponse<?> response) {
    return response.headers().firstValue("Location").orElse("none, but " + response.body());
  }

  HttpResponse<String> signIn(String token, String next) {
    get("/sign-in");
    return post("/sign-in", "token", token, "next", next);
  }

  HttpResponse<String> get(String address) {
    return send(request(address));
  }

  /** Posts names and values, with the CSRF token of the latest page unless another is given. */
  HttpResponse<String> post(String path, String... namesAndValues) {
    Params form = Params.NONE.with("csrf", csrf);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      form = form.with(namesAndValues[i], namesAndValues[i + 1]);
    }
    return send(
        request(path)
            .POST(HttpRequest.BodyPublishers.ofString(form.link("").replaceFirst("^\\?", ""))));
  }

  private HttpRequest.Builder request(String address) {
    return HttpRequest.newBuilder(URI.create(origin).resolve(address)).timeout(Shop.PATIENCE);
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    CSRF.matcher(response.body()).results().findFirst().ifPresent(found -> csrf = found.group(1));
    return response;
  }
}

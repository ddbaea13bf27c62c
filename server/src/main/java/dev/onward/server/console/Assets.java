package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Collectors;

/** The styles, script and icon, which are all that a page may load. */
final class Assets {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
          + "form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  private static final Map<String, String> TYPES =
      Map.of(
          "frame.css", "text/css; charset=utf-8",
          "parts.css", "text/css; charset=utf-8",
          "console.js", "text/javascript; charset=utf-8",
          "icon.svg", "image/svg+xml");

  private final Map<String, Asset> assets =
      TYPES.keySet().stream().collect(Collectors.toMap(name -> name, Assets::load));

  private record Asset(String text, String tag) {}

  /** Sets the headers of every answer. */
  static void protect(RoutingContext context) {
    context
        .response()
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Referrer-Policy", "no-referrer")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin")
        .putHeader("Cache-Control", "no-store");
    context.next();
  }

  void serve(RoutingContext context) {
    String name = context.pathParam("name");
    Asset asset = assets.get(name);
    if (asset == null) {
      context.next();
      return;
    }
    context.etag(asset.tag()).response().putHeader("Cache-Control", "no-cache");
    if (context.isFresh()) {
      context.response().setStatusCode(304).end();
    } else {
      context.response().putHeader("Content-Type", TYPES.get(name)).end(asset.text());
    }
  }

  private static Asset load(String name) {
    try (InputStream in = requireNonNull(Assets.class.getResourceAsStream(name), name)) {
      String text = new String(in.readAllBytes(), UTF_8);
      return new Asset(text, Integer.toHexString(text.hashCode()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.OnwardException;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Calls a server's HTTP API, once: a call that changes something is never repeated. It uses the
 * JDK's plainest connection, which streams and costs a brief command almost no start-up time.
 */
final class Api {
  static final String JSON = "application/json";

  private static final int CONNECT_MILLIS = 10_000;
  private static final int READ_MILLIS = 30_000;
  private static final int PATIENT_READ_MILLIS = 30 * 60_000;

  private final String url;
  private final String token;
  private final int readMillis;

  /** The server answered with an error. */
  static final class Refusal extends OnwardException {
    private static final long serialVersionUID = 1;
    final int status;

    Refusal(int status, String detail) {
      super(detail);
      this.status = status;
    }
  }

  /** Nothing was sent. */
  static final class Unreachable extends OnwardException {
    private static final long serialVersionUID = 1;

    Unreachable(String message, IOException cause) {
      super(message, cause);
    }
  }

  /** Takes the body of a successful answer as it arrives. */
  interface Receiver<T> {
    T read(InputStream body) throws IOException;
  }

  Api(String url, String token) {
    this(url, token, READ_MILLIS);
  }

  private Api(String url, String token, int readMillis) {
    this.url = url;
    this.token = token;
    this.readMillis = readMillis;
  }

  /** For calls that may work through a whole store before they answer. */
  Api patient() {
    return new Api(url, token, PATIENT_READ_MILLIS);
  }

  /** A path under {@code /v1}, with each segment encoded. */
  static String path(String... segments) {
    if (Stream.of(segments).anyMatch(segment -> segment.matches("\\.{0,2}"))) {
      throw new InvalidException("a name or id is empty or only dots; give the whole of it");
    }
    return Stream.of(segments).map(Api::encode).collect(Collectors.joining("/", "/v1/", ""));
  }

  /** A query of the object's fields that are not null. */
  static String query(ObjectNode parameters) {
    return Json.given(parameters)
        .propertyStream()
        .map(field -> encode(field.getKey()) + "=" + encode(field.getValue().asString()))
        .collect(Collectors.joining("&", "?", ""));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path) {
    return get(path, Json.MAPPER::readTree);
  }

  <T> T get(String path, Receiver<T> receiver) {
    return call("GET", path, Map.of(), null, receiver);
  }

  /** Follows a list's pages for up to {@code limit} items, and gives them as one page. */
  JsonNode list(String path, ObjectNode parameters, int limit) {
    if (limit < 1) {
      throw new InvalidException("--limit is " + limit + "; give 1 or more");
    }
    ObjectNode all = Json.object();
    ArrayNode items = all.putArray("items");
    do {
      parameters.put("limit", Math.min(limit - items.size(), Limits.PAGE_ITEMS));
      JsonNode page = get(path + query(parameters));
      page.path("items").forEach(items::add);
      all.set("next", page.get("next"));
      parameters.set("after", page.get("next"));
    } while (all.hasNonNull("next") && items.size() < limit);
    return all;
  }

  JsonNode send(String method, String path) {
    return call(method, path, Map.of(), new byte[0], Json.MAPPER::readTree);
  }

  JsonNode send(String method, String path, JsonNode body) {
    byte[] bytes = Json.MAPPER.writeValueAsBytes(body);
    return call(method, path, Map.of(), bytes, Json.MAPPER::readTree);
  }

  <T> T call(
      String method,
      String path,
      Map<String, String> headers,
      byte @Nullable [] body,
      Receiver<T> receiver) {
    HttpURLConnection http = connect(method, path, headers, body);
    try {
      if (body != null) {
        try (OutputStream out = http.getOutputStream()) {
          out.write(body);
        }
      }
      if (http.getResponseCode() / 100 != 2) {
        throw refusal(http.getResponseCode(), http.getErrorStream());
      }
      try (InputStream in = new Whole(http.getInputStream(), http.getContentLengthLong())) {
        return receiver.read(in);
      }
    } catch (HttpRetryException e) {
      throw refusal(e.responseCode(), null);
    } catch (IOException | JacksonIOException e) {
      throw new OnwardException(
          "no whole answer came from " + url + " (" + e.getMessage() + "); see the server's log",
          e);
    } catch (JacksonException e) {
      throw new OnwardException(url + " does not answer as Onward does; check ONWARD_URL", e);
    }
  }

  private HttpURLConnection connect(
      String method, String path, Map<String, String> headers, byte @Nullable [] body) {
    try {
      HttpURLConnection http = (HttpURLConnection) URI.create(url + path).toURL().openConnection();
      if (http instanceof HttpsURLConnection https && http.getURL().getHost().contains("_")) {
        UnderscoreHostTls.configure(https);
      }
      http.setRequestMethod(method);
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout(CONNECT_MILLIS);
      http.setReadTimeout(readMillis);
      http.setRequestProperty("Authorization", "Bearer " + token);
      http.setRequestProperty("Accept", JSON);
      if (body != null) {
        http.setRequestProperty("Content-Type", JSON);
        http.setDoOutput(true);
        // Without this, the JDK sends a request again when its answer is lost.
        http.setFixedLengthStreamingMode(body.length);
      }
      headers.forEach(http::setRequestProperty);
      http.connect();
      return http;
    } catch (IOException e) {
      String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      String remedy = e instanceof ConnectException ? "start onward serve, or set" : "check";
      throw new Unreachable(
          "cannot reach " + url + " (" + reason + "); " + remedy + " ONWARD_URL", e);
    }
  }

  private Refusal refusal(int status, @Nullable InputStream body) {
    if (status == 401) {
      return new Refusal(
          status, url + " does not know this token; set ONWARD_TOKEN to one that it does");
    }
    String other = url + " answered " + status + ", and not as Onward does; check ONWARD_URL";
    try (InputStream in = body == null ? InputStream.nullInputStream() : body) {
      return new Refusal(status, Json.MAPPER.readTree(in).path("detail").asString(other));
    } catch (IOException | JacksonException e) {
      return new Refusal(status, other);
    }
  }

  /** Fails on a body that is shorter than was announced, which the JDK lets pass as its end. */
  private static final class Whole extends FilterInputStream {
    private long left;

    Whole(InputStream in, long length) {
      super(in);
      left = length;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = in.read(buffer, offset, length);
      if (count < 0 && left > 0) {
        throw new EOFException("it was cut short");
      }
      left -= Math.max(count, 0);
      return count;
    }
  }
}

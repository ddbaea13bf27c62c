package dev.onward.http;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;

/**
 * An HTTP request.
 *
 * @param target the path and query
 * @param maxResponseBytes the length to which the response's decompressed body is truncated
 * @param decompress whether a successful response's {@code Content-Encoding} is undone
 * @param repeatable whether it is safe to send twice
 */
@SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
record Request(
    HttpMethod method,
    String target,
    HttpHeaders headers,
    byte[] body,
    int maxResponseBytes,
    boolean decompress,
    boolean repeatable) {
  static final String USER_AGENT = "Onward";

  /** The request as it is sent on the route, with its framing and default headers. */
  FullHttpRequest encode(Route route) {
    HttpHeaders allHeaders = new DefaultHttpHeaders();
    addDefaultHeader(allHeaders, "Host", route.url().getHostHeader());
    addDefaultHeader(allHeaders, "User-Agent", USER_AGENT);
    addDefaultHeader(allHeaders, "Accept", "*/*");
    allHeaders.add(headers).remove("Transfer-Encoding").remove("Content-Length");
    boolean hasBody = !method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD);
    if (hasBody) {
      allHeaders.addInt("Content-Length", body.length);
    }
    String uri = target;
    if (route.usesForwardProxy()) {
      uri = "http://" + route.url().getHostHeader() + target;
      route.addProxyAuthorization(allHeaders);
    }
    return new DefaultFullHttpRequest(
        HttpVersion.HTTP_1_1,
        method,
        uri,
        hasBody ? Unpooled.wrappedBuffer(body) : Unpooled.EMPTY_BUFFER,
        allHeaders,
        EmptyHttpHeaders.INSTANCE);
  }

  /** Omits the target and headers, which may hold credentials. */
  @Override
  public String toString() {
    return method + " request";
  }

  private void addDefaultHeader(HttpHeaders allHeaders, String name, String value) {
    if (!headers.contains(name)) {
      allHeaders.add(name, value);
    }
  }
}

package dev.onward.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResponseBufferTest {
  private static final int MAX_BODY_BYTES = 1_000;

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "gzip, gzip"})
  void incompressibleBodyOverTheLimitIsTruncatedWithoutDecodingError(String codings) {
    byte[] body = new byte[200_000];
    new Random(1).nextBytes(body);
    String encoded = new String(body, ISO_8859_1);
    for (int remaining = codings.split(",", -1).length; remaining > 0; remaining--) {
      encoded = Compression.gzip(encoded);
    }
    HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
    head.headers().add("Content-Encoding", codings);
    Request request =
        new Request(
            HttpMethod.POST,
            "/",
            EmptyHttpHeaders.INSTANCE,
            new byte[0],
            MAX_BODY_BYTES,
            true,
            true);
    ResponseBuffer buffer = new ResponseBuffer(head, request);

    // Appending single bytes ends the read at the first byte past the limit.
    byte[] encodedBytes = encoded.getBytes(ISO_8859_1);
    int offset = 0;
    while (buffer.append(Unpooled.wrappedBuffer(encodedBytes, offset, 1))) {
      offset++;
    }

    Response response = buffer.toResponse();
    assertThat(response.getDecodingError()).isEmpty();
    assertThat(response.body()).isEqualTo(Arrays.copyOf(body, MAX_BODY_BYTES));
  }
}

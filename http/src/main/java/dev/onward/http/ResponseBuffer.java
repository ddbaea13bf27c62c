package dev.onward.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Collects the start of one response's body, in bounded memory. */
final class ResponseBuffer {
  /**
   * Bytes that are read beyond {@code maxBodyBytes}: enough to keep most connections reusable, and
   * to cover the overhead of a content coding.
   */
  private static final int EXCESS_BYTES = 64 << 10;

  private final HttpResponse head;
  private final int maxBodyBytes;
  private final boolean decompress;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);

  ResponseBuffer(HttpResponse head, Request request) {
    this.head = head;
    maxBodyBytes = request.maxResponseBytes();
    decompress = request.decompress() || !isSuccess();
  }

  boolean isSuccess() {
    return head.status().code() / 100 == 2;
  }

  /** Appends the content, and returns false if the rest of the body is not worth reading. */
  boolean append(ByteBuf content) {
    body.writeBytes(ByteBufUtil.getBytes(content));
    return body.size() <= maxBodyBytes + EXCESS_BYTES;
  }

  /** The response, with its body decompressed and truncated to {@code maxBodyBytes}. */
  Response toResponse() {
    int status = head.status().code();
    HttpHeaders headers = head.headers();
    byte[] bytes = body.toByteArray();
    List<String> codings = ContentCodings.parse(headers.getAll(HttpHeaderNames.CONTENT_ENCODING));
    if (decompress && !codings.isEmpty() && bytes.length > 0) {
      try {
        bytes = ContentCodings.decode(codings, bytes, maxBodyBytes, EXCESS_BYTES);
      } catch (IOException e) {
        return new Response(status, headers, new byte[0], e.getMessage());
      }
      headers.remove(HttpHeaderNames.CONTENT_ENCODING).remove(HttpHeaderNames.CONTENT_LENGTH);
    }
    return new Response(
        status,
        headers,
        bytes.length > maxBodyBytes ? Arrays.copyOf(bytes, maxBodyBytes) : bytes,
        null);
  }
}

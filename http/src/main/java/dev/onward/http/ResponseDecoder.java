package dev.onward.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.onward.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes exactly one final response for each call of {@link #expectResponse}. Interim responses
 * are discarded, and any other bytes are reported as {@link UnsolicitedData}, never buffered for
 * the next request.
 */
final class ResponseDecoder extends HttpResponseDecoder {
  /**
   * Bytes that arrived while no response was expected.
   *
   * @param isExtraResponse whether they could have settled a request. The 408 with which a server
   *     closes an idle connection does not count
   */
  record UnsolicitedData(boolean isExtraResponse) {}

  private boolean expectsResponse;
  private boolean headRequest;
  private boolean receivedBytes;
  private boolean interimResponse;
  private boolean reusable = true;
  private @Nullable ChunkedBodyDecoder chunkedBody;

  ResponseDecoder() {
    super(
        new HttpDecoderConfig()
            .setMaxInitialLineLength(Limits.HEADER_BYTES)
            .setMaxHeaderSize(4 * Limits.HEADER_BYTES)
            .setStrictLineParsing(false)
            .setAllowDuplicateContentLengths(true)
            .setValidateHeaders(false));
  }

  /** Call before a request is written. The response to a {@code HEAD} request has no body. */
  void expectResponse(boolean headRequest) {
    this.headRequest = headRequest;
    expectsResponse = true;
    receivedBytes = false;
  }

  /** Whether any byte has arrived since {@link #expectResponse}. */
  boolean hasReceivedBytes() {
    return receivedBytes;
  }

  /** Whether every response so far allowed keep-alive and had an unambiguous end. */
  boolean isReusable() {
    return reusable;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> output)
      throws Exception {
    if (!expectsResponse) {
      discardUnsolicitedData(input, output);
      return;
    }
    receivedBytes = true;
    if (chunkedBody != null) {
      if (chunkedBody.decode(input, output)) {
        chunkedBody = null;
        expectsResponse = false;
      }
      return;
    }
    super.decode(context, input, output);
    if (interimResponse) {
      interimResponse = false;
      output.clear();
    } else if (!output.isEmpty() && output.getLast() instanceof LastHttpContent) {
      if (chunkedBody == null) {
        expectsResponse = false;
      } else {
        output.removeLast();
      }
    }
  }

  /** Netty calls this once for each head. If it returns true, Netty reads no body. */
  @Override
  protected boolean isContentAlwaysEmpty(HttpMessage message) {
    int status = ((HttpResponse) message).status().code();
    boolean hasLength = message.headers().contains(HttpHeaderNames.CONTENT_LENGTH);
    boolean hasTransferCoding = message.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    interimResponse = status / 100 == 1 && status != 101;
    if (!interimResponse) {
      reusable &= status != 101 && status != 408 && HttpUtil.isKeepAlive(message);
    }
    if (headRequest || status / 100 == 1 || status == 204 || status == 304) {
      // A server that declares a body here may also send it.
      reusable &= !hasTransferCoding && HttpUtil.getContentLength(message, 0L) == 0;
      return true;
    }
    if (hasTransferCoding) {
      reusable &= !hasLength && message.protocolVersion().equals(HttpVersion.HTTP_1_1);
    }
    if (HttpUtil.isTransferEncodingChunked(message)) {
      chunkedBody = new ChunkedBodyDecoder();
      return true;
    }
    return false;
  }

  private void discardUnsolicitedData(ByteBuf input, List<Object> output) {
    String text = input.readCharSequence(input.readableBytes(), ISO_8859_1).toString().strip();
    if (!text.isEmpty()) {
      reusable = false;
      output.add(new UnsolicitedData(text.startsWith("HTTP/") && !text.startsWith(" 408", 8)));
    }
  }
}

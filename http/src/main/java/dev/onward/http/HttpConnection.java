package dev.onward.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection, which carries one request at a time. It returns to its pool only if both
 * the request and the response were transferred whole and nothing followed. Confined to its event
 * loop.
 */
final class HttpConnection extends ChannelInboundHandlerAdapter {
  /** The state of one request. */
  private static final class Transfer {
    final Promise<Response> result = Promise.promise();
    final Request request;
    @Nullable ResponseBuffer response;
    boolean writeFinished;
    boolean readFinished;

    Transfer(Request request) {
      this.request = request;
    }
  }

  private final ConnectionPool pool;
  private final InetSocketAddress address;
  private final ResponseDecoder decoder = new ResponseDecoder();
  private @Nullable ChannelHandlerContext context;
  private @Nullable Transfer transfer;
  private boolean reusable = true;
  private boolean used;

  HttpConnection(ConnectionPool pool, InetSocketAddress address) {
    this.pool = pool;
    this.address = address;
  }

  /** The address of the first hop, which is the proxy if there is one. */
  InetSocketAddress getAddress() {
    return address;
  }

  /** Whether a request has been sent on this connection. */
  boolean isUsed() {
    return used;
  }

  /** Whether any byte has arrived since the latest request. */
  boolean hasReceivedBytes() {
    return decoder.hasReceivedBytes();
  }

  Future<Response> send(Request request, Route route) {
    ChannelHandlerContext channel = Objects.requireNonNull(context);
    Transfer started = new Transfer(request);
    transfer = started;
    used = true;
    decoder.expectResponse(request.method().equals(HttpMethod.HEAD));
    channel
        .writeAndFlush(request.encode(route))
        .addListener(write -> {
          started.writeFinished = true;
          reusable &= write.isSuccess();
          // After an I/O error, the server's response or its close is still to be read.
          if (write.isSuccess() || (write.cause() instanceof IOException && isOpen())) {
            completeIfFinished();
          } else {
            closeWithFailure(write.cause());
          }
        });
    return started.result.future();
  }

  /** Closes the socket at once, and discards unwritten bytes. */
  void abort() {
    reusable = false;
    if (isOpen()) {
      // Starting at the first handler bypasses TLS, whose close would flush pending writes.
      var _ = Objects.requireNonNull(context).pipeline().firstContext().close();
    }
  }

  /** Closes a connection that has no unwritten bytes, with a TLS {@code close_notify}. */
  void close() {
    reusable = false;
    if (isOpen()) {
      var _ = Objects.requireNonNull(context).close();
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    this.context = context;
    context
        .pipeline()
        .addBefore(context.name(), null, decoder)
        .addBefore(context.name(), null, new HttpRequestEncoder());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (message instanceof ResponseDecoder.UnsolicitedData(boolean isExtraResponse)) {
        if (isExtraResponse) {
          pool.disableReuse();
        }
        if (transfer == null) {
          pool.remove(this);
          close();
        }
      } else if (message instanceof HttpObject part && transfer != null && !transfer.readFinished) {
        readResponsePart(transfer, part);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  /** Completion waits for the end of the read, so that bytes behind the response are seen first. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    completeIfFinished();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    closeWithFailure(new EOFException("connection closed before the response was complete"));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    closeWithFailure(
        failure instanceof DecoderException && failure.getCause() != null
            ? failure.getCause()
            : failure);
  }

  private void readResponsePart(Transfer current, HttpObject part) {
    if (part.decoderResult().isFailure()) {
      closeWithFailure(
          new ProtocolException("malformed response").initCause(part.decoderResult().cause()));
    } else if (part instanceof HttpResponse head) {
      current.response = new ResponseBuffer(head, current.request);
      // A server that responds early may parse the rest of the body as another request.
      reusable &= current.writeFinished;
    } else if (part instanceof HttpContent content && current.response != null) {
      boolean withinLimit = current.response.append(content.content());
      reusable &= withinLimit;
      current.readFinished = !withinLimit || content instanceof LastHttpContent;
    }
  }

  private void completeIfFinished() {
    Transfer current = transfer;
    if (current == null || current.response == null || !current.readFinished) {
      return;
    }
    if (!current.writeFinished && current.response.isSuccess() && isOpen()) {
      // The server accepted the request early, and may still be reading its body.
      return;
    }
    Response response = current.response.toResponse();
    transfer = null;
    if (!current.writeFinished) {
      abort();
    } else if (reusable && decoder.isReusable() && isOpen()) {
      pool.release(this, response);
    } else {
      close();
    }
    current.result.complete(response);
  }

  /** Fails the request in flight, unless its response has been read. */
  private void closeWithFailure(Throwable failure) {
    pool.remove(this);
    Transfer current = transfer;
    if (current != null && !current.readFinished) {
      transfer = null;
      abort();
      current.result.fail(failure);
    } else {
      abort();
      completeIfFinished();
    }
  }

  private boolean isOpen() {
    return context != null && context.channel().isOpen();
  }
}

package dev.onward.server.api;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One connection, and how long the server will go on waiting for it. Used on its event loop alone.
 *
 * <p>It also counts the bytes of a request's head as they arrive, since Vert.x holds them unseen
 * until the head is whole, and thousands of unfinished heads would fill the heap.
 */
final class Client extends ChannelInboundHandlerAdapter {
  private static final long IDLE_NANOS = Duration.ofSeconds(75).toNanos();
  private static final int MOST_UNREAD = 1 << 20;
  private static final int ANSWER_OVERHEAD = 512;
  private static final int HEAD_EXPANSION = 8;

  private final HttpConnection connection;
  private final Budget.Share head;
  private long requests;
  private long answered;
  private long unsent;
  private boolean bodyArriving;
  private long deadline;
  private @Nullable Runnable late;

  Client(HttpConnection connection, Budget budget) {
    this.connection = connection;
    this.head = budget.share();
    ((ConnectionBase) connection).channel().pipeline().addFirst(this);
    closeAfter(IDLE_NANOS);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    long before = requests;
    boolean between = requests == answered && !bodyArriving;
    int size = message instanceof ByteBuf bytes ? bytes.readableBytes() : 0;
    context.fireChannelRead(message);
    if (between && requests == before && !head.grow((long) size * HEAD_EXPANSION)) {
      close();
    }
  }

  /**
   * A request's head has arrived. Returns false, and closes, if the client asks but never reads.
   */
  boolean begin() {
    if (unsent > MOST_UNREAD) {
      close();
      return false;
    }
    requests++;
    head.release();
    relax();
    return true;
  }

  /** Counts an answer against the budget until it has left. */
  void sending(int bodyBytes, Budget budget, Future<Void> sent) {
    long size = (long) bodyBytes + ANSWER_OVERHEAD;
    unsent += size;
    budget.add(size);
    sent.onComplete(result -> {
      unsent -= size;
      budget.add(-size);
    });
  }

  /** A request was answered. */
  void end() {
    if (++answered == requests && !bodyArriving) {
      closeAfter(IDLE_NANOS);
    }
  }

  /** Runs the action, once, unless more of the body arrives in time. */
  void expectBody(long nanos, Runnable action) {
    bodyArriving = true;
    deadline = System.nanoTime() + nanos;
    late = action;
  }

  void bodyEnded() {
    bodyArriving = false;
    if (answered == requests) {
      closeAfter(IDLE_NANOS);
    } else {
      relax();
    }
  }

  void check(long now) {
    Runnable action = late;
    if (action != null && now - deadline > 0) {
      late = null;
      action.run();
    }
  }

  /** Closes without waiting for what is unsent, which a client that does not read would hold. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if it fails.
  void close() {
    ChannelHandlerContext first = ((ConnectionBase) connection).channel().pipeline().context(this);
    if (first != null) {
      first.close();
    }
  }

  void closed() {
    head.release();
  }

  private void closeAfter(long nanos) {
    deadline = System.nanoTime() + nanos;
    late = this::close;
  }

  private void relax() {
    late = null;
  }
}

package dev.onward.server.api;

import dev.onward.Limits;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Reads one request's body within its limits, and sends its one answer. Used on its event loop,
 * except where a method says otherwise.
 */
final class Exchange implements Executor {
  /** A body is held by the server, the engine and the database's driver at once. */
  private static final int COPIES = 3;

  private static final int HEADER_OVERHEAD = 128;
  private static final long MOST_DISCARDED = 2L * Limits.BATCH_BYTES;
  private static final long NANOS_PER_BYTE_AT_SLOWEST = 1_000_000_000L / 1_024;
  private static final byte[] EMPTY = {};

  private enum Stage {
    READING,
    WORKING,
    ANSWERED
  }

  private final HttpServerRequest request;
  private final Client client;
  private final Context loop;
  private final Thread thread = Thread.currentThread();
  private final Capacity capacity;
  private final Budget.Share share;
  private final long started = System.nanoTime();
  private Stage stage = Stage.READING;
  private byte[] body = EMPTY;
  private int size;
  private int mostBytes;
  private long discarded;
  private boolean invited;
  private boolean last;
  private Supplier<Problem> tooLarge = Problem::overloaded;
  private Runnable whenRead = () -> {};
  private Runnable whenAbandoned = () -> {};
  private volatile boolean abandoned;

  Exchange(HttpServerRequest request, Client client, Context loop, Capacity capacity) {
    this.request = request;
    this.client = client;
    this.loop = loop;
    this.capacity = capacity;
    share = capacity.incoming().share();
    request.handler(this::append).endHandler(end -> ended()).exceptionHandler(error -> abandon());
    request.response().closeHandler(closed -> abandon());
    client.expectBody(capacity.patience().toNanos(), this::late);
  }

  HttpServerRequest request() {
    return request;
  }

  /** Runs a task on the event loop. Any thread may call it. */
  @Override
  public void execute(Runnable task) {
    if (Thread.currentThread() == thread) {
      task.run();
    } else {
      loop.runOnContext(ignored -> task.run());
    }
  }

  /** Collects the body, and then runs the action. Refuses at once what can be seen not to fit. */
  void read(int limit, Supplier<Problem> overLimit, Runnable action) {
    if (stage != Stage.READING) {
      return;
    }
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    long declared = length == null ? -1 : Long.parseLong(length.strip());
    if (declared > limit) {
      throw overLimit.get();
    }
    long head = 0;
    for (Map.Entry<String, String> header : request.headers()) {
      head += HEADER_OVERHEAD + COPIES * (header.getKey().length() + header.getValue().length());
    }
    hold(head + request.uri().length());
    // Nothing is set aside for bytes that have not come, so a silent client costs others nothing.
    if (declared > 0 && !capacity.incoming().fits(declared * COPIES)) {
      throw noRoom(declared * COPIES);
    }
    mostBytes = declared < 0 ? limit : (int) declared;
    tooLarge = overLimit;
    whenRead = action;
    if (expectsInvitation()) {
      invited = true;
      request.response().writeContinue();
    }
  }

  /** The body, which is given once so that it can be collected. The route's thread calls it. */
  byte[] takeBody() {
    byte[] taken = body.length == size ? body : Arrays.copyOf(body, size);
    body = EMPTY;
    size = 0;
    return taken;
  }

  /** Counts memory against the budget until the answer. The route's thread may call it. */
  void hold(long bytes) {
    if (!share.grow(bytes)) {
      throw noRoom(bytes);
    }
  }

  /** Runs the action if the client hangs up before the answer. */
  void whenAbandoned(Runnable action) {
    whenAbandoned = action;
  }

  /** Any thread may call it. */
  boolean isAbandoned() {
    return abandoned;
  }

  void refuse(Throwable failure) {
    if (request.response().headWritten()) {
      // Only a broken connection tells the client that what it got is not the whole.
      client.close();
      answer(Reply.STREAMED);
    } else {
      answer(Problem.of(failure).toReply());
    }
  }

  void answer(Reply reply) {
    if (stage == Stage.ANSWERED) {
      return;
    }
    // A client that was refused before it was invited may send its body, or may not.
    last |= stage == Stage.READING && expectsInvitation() && !invited;
    stage = Stage.ANSWERED;
    body = EMPTY;
    share.release();
    if (!abandoned && reply.status() != Reply.STREAMED.status()) {
      Future<Void> sent = send(reply);
      client.sending(reply.body().length(), capacity.outgoing(), sent);
    }
    client.end();
  }

  private Future<Void> send(Reply reply) {
    HttpServerResponse response = request.response().setStatusCode(reply.status());
    reply.headers().forEach(response::putHeader);
    if (last) {
      response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      client.expectBody(Duration.ofSeconds(2).toNanos(), client::close);
    }
    return reply.contentType() == null
        ? response.end()
        : response.putHeader(HttpHeaders.CONTENT_TYPE, reply.contentType()).end(reply.body());
  }

  private void append(Buffer chunk) {
    if (stage != Stage.READING) {
      discarded += chunk.length();
      if (discarded > MOST_DISCARDED) {
        client.close();
      }
      return;
    }
    try {
      makeRoom(size + chunk.length());
    } catch (Problem problem) {
      refuse(problem);
      return;
    }
    chunk.getBytes(body, size);
    size += chunk.length();
    long aheadOfSlowest = size * NANOS_PER_BYTE_AT_SLOWEST - (System.nanoTime() - started);
    client.expectBody(capacity.patience().toNanos() + Math.min(0, aheadOfSlowest), this::late);
  }

  private void makeRoom(int needed) {
    if (needed > mostBytes) {
      throw tooLarge.get();
    }
    if (needed > body.length) {
      long most =
          Math.min(
              mostBytes, (capacity.incoming().largest() - share.size()) / COPIES + body.length);
      int length = (int) Math.max(needed, Math.min(most, 2L * body.length));
      hold((long) COPIES * (length - body.length));
      body = Arrays.copyOf(body, length);
    }
  }

  private Problem noRoom(long more) {
    return share.size() + more > capacity.incoming().largest()
        ? new Problem(
            413,
            "the body is too large for this server's memory; split it, or raise the server's -Xmx")
        : Problem.overloaded();
  }

  private void ended() {
    client.bodyEnded();
    if (stage == Stage.READING) {
      stage = Stage.WORKING;
      whenRead.run();
    } else if (last) {
      request.connection().close();
    }
  }

  private void late() {
    if (stage == Stage.READING) {
      last = true;
      refuse(new Problem(408, "the body came too slowly; send it again without pausing"));
    } else {
      client.close();
    }
  }

  private void abandon() {
    if (!abandoned) {
      abandoned = true;
      if (stage == Stage.READING) {
        answer(Reply.STREAMED);
        client.close();
      } else if (stage == Stage.WORKING) {
        whenAbandoned.run();
      }
    }
  }

  private boolean expectsInvitation() {
    return request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true);
  }
}

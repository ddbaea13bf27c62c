package dev.onward.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.ProtocolException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decodes one chunked body. Unlike Netty's decoder, it accepts bare line feeds and padded chunk
 * sizes, as curl does. Extensions and trailers are discarded.
 */
final class ChunkedBodyDecoder {
  private static final int MAX_LINE_BYTES = 64 << 10;
  private static final Pattern SIZE_LINE =
      Pattern.compile("0*(\\p{XDigit}{1,15})\\s*+(?:;.*)?", Pattern.DOTALL);

  private enum State {
    SIZE,
    DATA,
    DATA_TERMINATOR,
    TRAILER
  }

  private State state = State.SIZE;
  private long remainingBytes;

  /** Consumes at most one line or one slice of data, and returns whether the body has ended. */
  boolean decode(ByteBuf input, List<Object> output) throws ProtocolException {
    if (state == State.DATA) {
      int length = (int) Math.min(remainingBytes, input.readableBytes());
      output.add(new DefaultHttpContent(input.readRetainedSlice(length)));
      remainingBytes -= length;
      state = remainingBytes == 0 ? State.DATA_TERMINATOR : State.DATA;
      return false;
    }
    int lineLength = input.bytesBefore((byte) '\n');
    if (lineLength < 0) {
      if (input.readableBytes() > MAX_LINE_BYTES) {
        throw new ProtocolException("chunk line exceeds " + MAX_LINE_BYTES + " bytes");
      }
      return false;
    }
    String line = input.readCharSequence(lineLength + 1, ISO_8859_1).toString().strip();
    if (state == State.SIZE) {
      remainingBytes = parseSize(line);
      state = remainingBytes == 0 ? State.TRAILER : State.DATA;
    } else if (state == State.DATA_TERMINATOR) {
      if (!line.isEmpty()) {
        throw new ProtocolException("chunk is longer than its size");
      }
      state = State.SIZE;
    } else if (line.isEmpty()) {
      output.add(LastHttpContent.EMPTY_LAST_CONTENT);
      return true;
    }
    return false;
  }

  private static long parseSize(String line) throws ProtocolException {
    Matcher matcher = SIZE_LINE.matcher(line);
    if (!matcher.matches()) {
      throw new ProtocolException("invalid chunk size");
    }
    return Long.parseLong(matcher.group(1), 16);
  }
}

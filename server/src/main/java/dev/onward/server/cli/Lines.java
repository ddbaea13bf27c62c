package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * Reads lines of UTF-8. Unlike a {@code BufferedReader}, it bounds their length, and blames bytes
 * that are not text on the line that holds them.
 */
final class Lines {
  private final InputStream in;
  private final byte[] buffer = new byte[256 << 10];
  private int at;
  private int end;
  private boolean afterReturn;
  private long number;
  private long bytes;

  Lines(InputStream in) {
    this.in = in;
  }

  /** The number of the line that was read last, from 1. */
  long number() {
    return number;
  }

  long bytesRead() {
    return bytes - (end - at);
  }

  /** Whether the next line may have to be waited for. */
  boolean mayWait() {
    for (int i = afterReturn ? at + 1 : at; i < end; i++) {
      if (isEnding(buffer[i])) {
        return false;
      }
    }
    return true;
  }

  /** The next line without its ending, or null after the last. */
  byte @Nullable [] next() throws IOException {
    number++;
    if (afterReturn && fill() && buffer[at] == '\n') {
      at++;
    }
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    while (fill()) {
      int start = at;
      while (at < end && !isEnding(buffer[at])) {
        at++;
      }
      if (line.size() + at - start > Limits.BATCH_BYTES) {
        throw new InvalidException("it is longer than 64 MiB; give one message to a line");
      }
      line.write(buffer, start, at - start);
      if (at < end) {
        afterReturn = buffer[at++] == '\r';
        return line.toByteArray();
      }
    }
    return line.size() == 0 ? null : line.toByteArray();
  }

  /** The line's text, without a byte order mark or the white space around it. */
  static String text(byte[] line) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString();
      return (text.startsWith("\uFEFF") ? text.substring(1) : text).strip();
    } catch (CharacterCodingException e) {
      throw new InvalidException("it is not UTF-8; save the file as UTF-8");
    }
  }

  private static boolean isEnding(byte b) {
    return b == '\n' || b == '\r';
  }

  private boolean fill() throws IOException {
    if (at == end) {
      at = 0;
      end = Math.max(0, in.read(buffer));
      bytes += end;
    }
    return at < end;
  }
}

package dev.onward.bench.chaos;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * One file that every process appends to, which puts all events in one order. A record is one
 * aligned write of 16 bytes, so a kill cannot tear it.
 */
final class Journal implements AutoCloseable {
  private static final int RECORD = 16;

  enum Kind {
    ACKNOWLEDGED,
    ROLLED_BACK,
    /** The publish threw. It may have been stored. */
    REFUSED,
    DELIVERED,
    DELIVERED_IN_ORDER,
    DAMAGED
  }

  /** What happened to {@code count} messages of a stream, from number {@code first} on. */
  record Event(Kind kind, int stream, int first, int count) {}

  private final FileOutputStream out;
  private final DataInputStream in;
  private final Path file;
  private long read;

  Journal(Path file) throws IOException {
    this.file = file;
    out = new FileOutputStream(file.toFile(), true);
    in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
  }

  void append(Kind kind, int stream, int first, int count) {
    int code = List.of(Kind.values()).indexOf(kind);
    try {
      out.write(
          ByteBuffer.allocate(RECORD)
              .putInt(code)
              .putInt(stream)
              .putInt(first)
              .putInt(count)
              .array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Passes on the events that were appended since the last call. */
  void follow(Consumer<Event> reader) throws IOException {
    for (long size = Files.size(file); read + RECORD <= size; read += RECORD) {
      reader.accept(
          new Event(Kind.values()[in.readInt()], in.readInt(), in.readInt(), in.readInt()));
    }
  }

  @Override
  public void close() throws IOException {
    try (in) {
      out.close();
    }
  }
}

package dev.onward.server.cli;

import static java.util.Objects.requireNonNull;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.OnwardException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The files that a command reads and writes. */
final class LocalFiles {
  private LocalFiles() {}

  /** Opens a file, or standard input for {@code -}. */
  static InputStream open(Shell shell, Path file) {
    if (file.toString().equals("-")) {
      return shell.in();
    }
    try {
      if (Files.isDirectory(file)) {
        throw new IOException("it is a folder");
      }
      return Files.newInputStream(file);
    } catch (IOException e) {
      throw failure("cannot read " + file, e);
    }
  }

  /** Reads a message's body, byte for byte. */
  static byte[] body(Shell shell, Path file) throws IOException {
    try (InputStream in = open(shell, file)) {
      byte[] body = in.readNBytes(Limits.MAX_BODY_BYTES + 1);
      if (body.length > Limits.MAX_BODY_BYTES) {
        throw new InvalidException(file + " is over 64 MiB, the most that a body can be; split it");
      }
      return body;
    }
  }

  /** Saves an answer as a new file that only its owner can read, whole and synced or not at all. */
  static long download(Api api, String path, Path file) {
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new InvalidException(file + " exists; choose another name, or remove it first");
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    try {
      Path draft = Files.createTempFile(folder, ".onward", ".part");
      draft.toFile().deleteOnExit();
      try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        long size = api.patient().get(path, body -> save(body, channel, file));
        channel.force(true);
        Files.move(draft, file);
        return size;
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failure("cannot write " + file, e);
    }
  }

  /** Keeps a full disk apart from a broken connection, which the caller reports. */
  private static long save(InputStream body, FileChannel channel, Path file) throws IOException {
    OutputStream out = Channels.newOutputStream(channel);
    byte[] buffer = new byte[64 << 10];
    for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
      try {
        out.write(buffer, 0, count);
      } catch (IOException e) {
        throw failure("cannot write " + file, e);
      }
    }
    return channel.size();
  }

  private static OnwardException failure(String what, IOException e) {
    // The JDK names only the file for the two commonest causes.
    String reason =
        e instanceof NoSuchFileException
            ? "no such file or folder"
            : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
    return new OnwardException(what + ": " + reason, e);
  }
}

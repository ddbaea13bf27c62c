package dev.onward.server.api;

import dev.onward.Durations;
import dev.onward.Message;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.Topics;
import dev.onward.UnavailableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Parked deliveries as the NDJSON that the batch call and {@code onward publish} read. */
public final class ParkedExport {
  private static final int PAGE = 200;

  private ParkedExport() {}

  /**
   * Gives the lines of those that match, some at a time and perhaps none. They come oldest first,
   * so that publishing them again keeps each key's order. It blocks.
   */
  public static void write(ParkedDeliveries parked, ParkedFilter filter, Consumer<byte[]> out) {
    // A search runs from the newest, so its pages are stacked in a file and taken off in reverse.
    try (SeekableByteChannel file =
        Files.newByteChannel(
            Files.createTempFile("onward-export", ".ndjson"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      Deque<Long> starts = new ArrayDeque<>();
      String after = null;
      do {
        Page<Parked> page = parked.search(filter, PAGE, after);
        starts.push(file.position());
        Channels.newOutputStream(file).write(reversed(page.items()));
        out.accept(new byte[0]);
        after = page.next();
      } while (after != null);
      for (long start : starts) {
        out.accept(Channels.newInputStream(file.position(start)).readAllBytes());
        file.truncate(start);
      }
    } catch (IOException e) {
      throw new UnavailableException("the server cannot write the export: " + e.getMessage(), e);
    }
  }

  private static byte[] reversed(List<Parked> page) {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (int i = page.size() - 1; i >= 0; i--) {
      lines.writeBytes(Json.bytes(line(page.get(i).message())));
      lines.write('\n');
    }
    return lines.toByteArray();
  }

  /** What could not be accepted, such as a malformed topic, is written as it is, to be repaired. */
  private static ObjectNode line(StoredMessage stored) {
    Message content = Message.to(Topics.REPLY).bytes(stored.body());
    ObjectNode line =
        (stored.contentType().isEmpty() ? content : content.contentType("text/plain")).toJson();
    line.put("topic", stored.topic());
    stored.contentType().ifPresent(type -> line.put("contentType", type));
    stored.key().ifPresent(key -> line.put("key", key));
    stored.ttl().ifPresent(ttl -> line.put("ttl", Durations.format(ttl)));
    stored.replyTo().filter(to -> !Topics.isSystem(to)).ifPresent(to -> line.put("replyTo", to));
    return stored.headers().isEmpty() ? line : line.set("headers", Views.texts(stored.headers()));
  }
}

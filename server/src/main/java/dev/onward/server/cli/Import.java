package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Publishes lines in order, in batches. Whatever stops it, every line before the one that its error
 * names has been published.
 */
final class Import {
  private static final int BATCH_LINES = 5_000;

  private final Api api;
  private final LineFormat format;
  private final long fromLine;
  private long published;
  private long duplicates;

  record Result(long published, long duplicates) {}

  private record Line(long number, ObjectNode message) {}

  Import(Api api, LineFormat format, long fromLine) {
    this.api = api;
    this.format = format;
    this.fromLine = fromLine;
  }

  /**
   * Publishes all of the messages or none, and gives each one's {@code id} and {@code duplicate}.
   */
  static JsonNode post(Api api, List<ObjectNode> messages) {
    try {
      return api.send("POST", Api.path("messages"), Json.MAPPER.createArrayNode().addAll(messages))
          .path("items");
    } catch (Api.Refusal e) {
      // The user never saw this array, so a place in it would mislead.
      throw new Api.Refusal(
          e.status, String.valueOf(e.getMessage()).replaceFirst("^item \\d+: ", ""));
    }
  }

  Result run(Lines lines, LongConsumer bytesDone) {
    List<Line> batch = new ArrayList<>();
    try {
      for (byte[] line = lines.next(); line != null; line = lines.next()) {
        String text = lines.number() < fromLine ? "" : Lines.text(line);
        if (!text.isEmpty()) {
          batch.add(new Line(lines.number(), format.message(text, lines.number())));
        }
        // A batch ends with the reader's buffer, which bounds it and holds no line back for a
        // slow writer.
        if (batch.size() == BATCH_LINES || lines.mayWait()) {
          send(batch);
          batch.clear();
          bytesDone.accept(lines.bytesRead());
        }
      }
    } catch (InvalidException | IOException e) {
      send(batch);
      throw stoppedAt(lines.number(), e);
    }
    return new Result(published, duplicates);
  }

  private void send(List<Line> batch) {
    if (batch.isEmpty()) {
      return;
    }
    long first = batch.get(0).number();
    try {
      for (JsonNode item : post(api, batch.stream().map(Line::message).toList())) {
        if (item.path("duplicate").asBoolean()) {
          duplicates++;
        } else {
          published++;
        }
      }
    } catch (Api.Unreachable e) {
      throw stoppedAt(first, e);
    } catch (OnwardException e) {
      if (!(e instanceof Api.Refusal refusal) || refusal.status >= 500) {
        throw new OnwardException(
            "%s. Lines %d to %d may or may not have been published (onward tail shows which); %s before line %d, and none after line %d."
                .formatted(e.getMessage(), first, last(batch), soFar(), first, last(batch)),
            e);
      }
      if (batch.size() == 1) {
        throw stoppedAt(first, e);
      }
      // Nothing of a refused batch is stored, so halving it finds the line.
      send(batch.subList(0, batch.size() / 2));
      send(batch.subList(batch.size() / 2, batch.size()));
    }
  }

  private static long last(List<Line> batch) {
    return batch.get(batch.size() - 1).number();
  }

  private OnwardException stoppedAt(long line, Exception cause) {
    String state =
        published + duplicates == 0
            ? "Nothing was published."
            : "Before this line, " + soFar() + "; go on with --from-line " + line + ".";
    return new OnwardException("line " + line + ": " + cause.getMessage() + ". " + state, cause);
  }

  private String soFar() {
    long count = published + duplicates;
    return Text.count(count, "message") + (count == 1 ? " was" : " were") + " published";
  }
}

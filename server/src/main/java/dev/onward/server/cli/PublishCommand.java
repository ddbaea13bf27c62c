package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Message;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "publish",
    description = "Publish one message, or one for each line of NDJSON.",
    sortOptions = false,
    customSynopsis = {
      "onward publish TOPIC BODY               one message",
      "       onward publish TOPIC --file FILE        one message, byte for byte",
      "       onward publish TOPIC < bodies.ndjson    each line is a JSON body",
      "       onward publish < messages.ndjson        each line is {\"topic\", \"body\", ...}"
    })
final class PublishCommand extends RemoteCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "TOPIC",
      description = "Such as order.placed.")
  @Nullable String topic;

  @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "JSON or other text.")
  @Nullable String body;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The body; without a topic, NDJSON messages. - is standard input.")
  @Nullable Path file;

  @Option(
      names = "--content-type",
      paramLabel = "TYPE",
      description = "By default application/json for JSON, or else by the file's name.")
  @Nullable String contentType;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "NAME=VALUE",
      description = "A header of the message.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(names = "--key", paramLabel = "KEY", description = "The ordering key.")
  @Nullable String key;

  @Option(
      names = "--idempotency-key",
      paramLabel = "KEY",
      description = "Makes a repeat harmless. Each line of NDJSON gets KEY:LINE.")
  @Nullable String idempotencyKey;

  @Option(names = "--delay", paramLabel = "DURATION", description = "Not before this has passed.")
  @Nullable String delay;

  @Option(names = "--deliver-at", paramLabel = "TIME", description = "Not before this time.")
  @Nullable String deliverAt;

  @Option(names = "--ttl", paramLabel = "DURATION", description = "Park it if it takes longer.")
  @Nullable String ttl;

  @Option(names = "--reply-to", paramLabel = "TOPIC", description = "Where replies go.")
  @Nullable String replyTo;

  @Option(
      names = "--from-line",
      paramLabel = "N",
      description = "Skip the lines of NDJSON before this one, to go on after an error.")
  long fromLine = 1;

  PublishCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) throws IOException {
    ObjectNode flags =
        Json.object()
            .put("topic", topic)
            .put("contentType", contentType)
            .put("key", key)
            .put("idempotencyKey", idempotencyKey)
            .put("delay", delay)
            .put("deliverAt", deliverAt)
            .put("ttl", ttl)
            .put("replyTo", replyTo)
            .set("headers", Json.of(headers));
    // Checked apart, so that a mistake in a flag is not blamed on a line.
    Message message =
        Message.fromJson(flags.deepCopy().put("topic", topic == null ? "any" : topic));
    if (body != null && file != null) {
      throw new InvalidException("a body and --file are both given; keep one");
    } else if (body != null) {
      one(api, message, body.getBytes(UTF_8), "text/plain; charset=utf-8");
    } else if (topic != null && file != null) {
      oneFile(api, message, file);
    } else {
      lines(api, new LineFormat(Json.given(flags)));
    }
  }

  private void oneFile(Api api, Message message, Path from) throws IOException {
    if (contentType == null && from.toString().matches("(?i).*\\.(ndjson|jsonl)")) {
      throw new InvalidException(
          from
              + " could be one message or many; give it on standard input to publish each line,"
              + " or add --content-type to publish it whole");
    }
    String named = URLConnection.guessContentTypeFromName(from.toString());
    one(
        api,
        message,
        LocalFiles.body(shell, from),
        Objects.toString(named, "application/octet-stream"));
  }

  private void one(Api api, Message message, byte[] bytes, String typeUnlessJson) {
    String type = contentType != null ? contentType : isJson(bytes) ? Api.JSON : typeUnlessJson;
    JsonNode published =
        Import.post(api, List.of(message.bytes(bytes).contentType(type).toJson())).get(0);
    remote.show(published, published.path("id").asString());
    if (published.path("duplicate").asBoolean() && !remote.json) {
      shell.note("That idempotency key was published before, so nothing new was stored.");
    }
  }

  private static boolean isJson(byte[] bytes) {
    try {
      return JsonMapper.shared().readTree(bytes).isContainer();
    } catch (JacksonException e) {
      return false;
    }
  }

  private void lines(Api api, LineFormat format) throws IOException {
    Path source = file == null ? Path.of("-") : file;
    boolean piped = source.toString().equals("-");
    if (piped && shell.inIsTerminal()) {
      throw new InvalidException(
          "nothing to publish; give a body, --file, or NDJSON on standard input");
    }
    Path sized = piped ? Path.of("/dev/stdin") : source;
    long total = Files.isRegularFile(sized) ? Math.max(1, Files.size(sized) >> 10) : -1;
    Import.Result result;
    try (InputStream in = LocalFiles.open(shell, source);
        Progress progress = new Progress(shell, "Publishing", " KiB", () -> total)) {
      result =
          new Import(api, format, fromLine)
              .run(new Lines(in), bytes -> progress.reach(Math.max(1, bytes >> 10)));
    }
    remote.show(
        Json.object().put("published", result.published()).put("duplicates", result.duplicates()),
        "Published "
            + Text.count(result.published(), "message")
            + (result.duplicates() == 0
                ? "."
                : ", and skipped " + Text.count(result.duplicates(), "duplicate") + "."));
  }
}

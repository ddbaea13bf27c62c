package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.http.OnwardHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "edit",
    description = "Change one and retry it. The original is kept.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = "%nWith no change given, it opens the body in VISUAL or EDITOR.")
final class ParkedEdit extends RemoteCommand {
  @Parameters(paramLabel = "ID", description = "Its id, from list.")
  String id = "";

  @Option(names = "--body", paramLabel = "TEXT", description = "The new body.")
  @Nullable String body;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The new body, from a file. - is standard input.")
  @Nullable Path file;

  @Option(names = "--content-type", paramLabel = "TYPE", description = "The new content type.")
  @Nullable String contentType;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "NAME=VALUE",
      description = "Add or change a header.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(names = "--remove-header", paramLabel = "NAME", description = "Remove a header.")
  List<String> removed = new ArrayList<>();

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "The new topic of an invalid or unrouted message.")
  @Nullable String topic;

  ParkedEdit(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) throws IOException, InterruptedException {
    if (body != null && file != null) {
      throw new InvalidException("--body and --file are both given; keep one");
    }
    ObjectNode query =
        Json.given(Json.object().put("contentType", contentType).put("topic", topic));
    Map<String, String> sent = new HashMap<>();
    if (!headers.isEmpty() || !removed.isEmpty()) {
      query.put("replaceHeaders", true);
      newHeaders(api)
          .forEach((name, value) ->
              sent.put(OnwardHeaders.HEADER_PREFIX + name, OnwardHeaders.encode(value)));
    }
    if (body != null) {
      retry(api, query.put("replace", true), sent, body.getBytes(UTF_8));
    } else if (file != null) {
      retry(api, query.put("replace", true), sent, LocalFiles.body(shell, file));
    } else if (query.isEmpty()) {
      inEditor(api);
    } else {
      retry(api, query, sent, new byte[0]);
    }
  }

  private Map<String, String> newHeaders(Api api) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    api.get(Api.path("parked", id))
        .path("headers")
        .forEachEntry((name, value) -> all.put(name, value.asString()));
    for (String name : removed) {
      if (all.remove(name) == null) {
        throw new InvalidException("it has no header " + Limits.quote(name) + "; see parked show");
      }
    }
    // A put alone would keep the letter case of the old name.
    headers.keySet().forEach(all::remove);
    all.putAll(headers);
    return Message.to("any").headers(all).headers();
  }

  private void inEditor(Api api) throws IOException, InterruptedException {
    Optional<String> editor = shell.variable("VISUAL").or(() -> shell.variable("EDITOR"));
    if (!shell.inIsTerminal()) {
      throw new InvalidException("no change is given; add --body, --file or --header");
    }
    byte[] original = api.get(Api.path("parked", id, "body"), InputStream::readAllBytes);
    Path draft = Files.write(Files.createTempFile("onward-parked", ".txt"), original);
    // As with git, the variable may hold arguments.
    String command = editor.orElse("vi") + " \"$1\"";
    int status =
        new ProcessBuilder("sh", "-c", command, "sh", draft.toString())
            .inheritIO()
            .start()
            .waitFor();
    byte[] edited = LocalFiles.body(shell, draft);
    if (status != 0 || Arrays.equals(edited, original)) {
      Files.delete(draft);
      throw new OnwardException(
          (status == 0 ? "the body is unchanged" : "the editor failed") + ", so it stays parked");
    }
    try {
      retry(api, Json.object().put("replace", true), Map.of(), edited);
    } catch (OnwardException e) {
      throw new OnwardException(e.getMessage() + ". Your edit is kept in " + draft, e);
    }
    Files.delete(draft);
  }

  private void retry(Api api, ObjectNode query, Map<String, String> sent, byte[] bytes) {
    String path = Api.path("parked", id, "retry") + Api.query(query);
    remote.show(
        api.call("POST", path, sent, bytes, Json.MAPPER::readTree),
        "Edited and retried " + id + ".");
  }
}

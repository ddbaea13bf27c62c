package dev.onward.server.cli;

import dev.onward.InvalidException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import tools.jackson.databind.JsonNode;

/** The options of every command that calls a server: where it is, and how to show its answer. */
final class Remote {
  final Shell shell;

  @Option(
      names = "--json",
      order = 900,
      scope = ScopeType.INHERIT,
      description = "Print JSON, for scripts.")
  boolean json;

  @Option(
      names = "--url",
      paramLabel = "URL",
      order = 901,
      scope = ScopeType.INHERIT,
      description = "The server. By default http://127.0.0.1:7470. [ONWARD_URL]")
  String url = "http://127.0.0.1:7470";

  @Mixin DataFolder data;

  Remote(Shell shell) {
    this.shell = shell;
    this.data = new DataFolder(shell);
  }

  Api api() {
    String base = url.strip().replaceFirst("/+$", "");
    if (!isServerUrl(base)) {
      throw new InvalidException(
          "--url or ONWARD_URL must be an http or https URL with no password or query,"
              + " such as http://127.0.0.1:7470");
    }
    Optional<String> token = data.token();
    if (token.isEmpty()) {
      // With no server at all, that is the thing to say.
      new Api(base, "none").get("/healthz", body -> body.readNBytes(1024));
    }
    return new Api(base, token.orElseThrow(data::noToken));
  }

  private static boolean isServerUrl(String text) {
    try {
      // Unlike URI, URL parses the port after a host name with an underscore.
      return new URI(text).toURL().getPort() <= 65_535
          && text.matches("(?i)https?://(\\[[^]]+]|[^/@?#:]+)(:\\d{1,5})?(/[^?#]*)?");
    } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
      return false;
    }
  }

  /** Prints an answer's bytes as they are. */
  void copy(Api api, String path) {
    api.get(
        path,
        body -> {
          shell.copy(body);
          return path;
        });
  }

  /** Saves an answer as a new file. */
  void download(Api api, String path, Path file) {
    long bytes = LocalFiles.download(api, path, file);
    show(
        Json.object().put("file", file.toString()).put("bytes", bytes),
        "Saved " + Text.count(bytes, "byte") + " to " + file + ".");
  }

  /** Prints the answer as one line of JSON, or else in the form for people. */
  void show(JsonNode answer, Runnable forPeople) {
    if (json) {
      shell.print(answer.toString());
    } else {
      forPeople.run();
    }
  }

  void show(JsonNode answer, String sentence) {
    show(answer, () -> shell.print(sentence));
  }

  void show(JsonNode page, Table table, String whenEmpty) {
    show(
        page,
        () -> {
          table.print(shell, page.path("items"), whenEmpty);
          if (page.hasNonNull("next")) {
            shell.note("There may be more; raise --limit to see them.");
          }
        });
  }
}

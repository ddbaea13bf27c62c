package dev.onward.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the README and the docs to the code. */
class ManualTest {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  @Test
  void everyJavaSnippetStandsInCompiledCode() throws IOException {
    List<String> sources = files(ROOT, ".java").stream().map(file -> squeezed(read(file))).toList();
    List<String> snippets =
        pages().stream().flatMap(page -> blocks(page, "java").stream()).toList();

    assertThat(snippets).isNotEmpty();
    assertThat(snippets)
        .filteredOn(snippet ->
            parts(snippet)
                .anyMatch(part -> sources.stream().noneMatch(source -> source.contains(part))))
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAFile() throws IOException {
    for (Path page : pages()) {
      Pattern.compile("]\\((?!https?:|#)([^)#\\s]+)")
          .matcher(read(page))
          .results()
          .forEach(link ->
              assertThat(page.resolveSibling(link.group(1))).as("a link in %s", page).exists());
    }
  }

  static List<String> blocks(Path page, String language) {
    return Pattern.compile("(?ms)^ *```" + language + "$(.*?)^ *```")
        .matcher(read(page))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /**
   * A snippet's paragraphs, which may come from different files. Trailing braces are removed,
   * because a paragraph may omit the last statements of a block.
   */
  private static Stream<String> parts(String snippet) {
    return Stream.of(snippet.replaceAll("(?m)^import .*", "").split("\\n\\s*\\n"))
        .map(part -> squeezed(part).replaceAll("}+$", ""));
  }

  private static String squeezed(String code) {
    return code.replaceAll("\\s+", "");
  }

  private static List<Path> pages() throws IOException {
    return files(ROOT, ".md");
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file ->
              file.toString().endsWith(ending)
                  && !folder.relativize(file).toString().contains("target/"))
          .toList();
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

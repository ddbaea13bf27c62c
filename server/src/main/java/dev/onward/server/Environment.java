package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Environment variables, and the secret files that their {@code _FILE} forms name. Values lose
 * their trailing newlines, which {@code echo} and most editors append.
 */
public final class Environment {
  private static final String FILE_SUFFIX = "_FILE";
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final Pattern TRAILING_NEWLINES = Pattern.compile("[\\r\\n]+\\z");

  private final Map<String, String> variables;

  /** Wraps a map such as {@link System#getenv()}. */
  public Environment(Map<String, String> variables) {
    this.variables = variables;
  }

  /** The value of the variable {@code name}, unless it is unset or empty. */
  public Optional<String> findValue(String name) {
    return Optional.ofNullable(variables.get(name))
        .map(Environment::trimNewlines)
        .filter(value -> !value.isEmpty());
  }

  /**
   * The value of the variable {@code name}, or the content of the file that {@code name_FILE}
   * names.
   *
   * @throws InvalidException if both are set, or if the file is unreadable or empty
   */
  public Optional<String> findSecret(String name) {
    Optional<String> value = findValue(name).filter(text -> !text.isBlank());
    if (value.isPresent() && findValue(name + FILE_SUFFIX).isPresent()) {
      throw new InvalidException(name + " and " + name + FILE_SUFFIX + " are both set; unset one");
    }
    return value.or(() -> findFileValue(name));
  }

  /** The content of the file that the variable {@code name_FILE} names, if that is set. */
  Optional<String> findFileValue(String name) {
    return findValue(name + FILE_SUFFIX).map(path -> readFile(name + FILE_SUFFIX, path));
  }

  /** Errors omit {@code path}, which is the secret itself if the two variables were confused. */
  private static String readFile(String variable, String path) {
    String subject = "the file that " + variable + " names";
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new InvalidException(subject + " is larger than 1 MiB; it must hold only the value");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      String value = trimNewlines(text.replaceFirst("^\uFEFF", ""));
      if (value.isBlank()) {
        throw new InvalidException(subject + " is empty; write the value to it");
      }
      return value;
    } catch (CharacterCodingException e) {
      throw new InvalidException(subject + " is not UTF-8; save it as UTF-8");
    } catch (IOException e) {
      throw new InvalidException("cannot read " + subject + ": " + PrivateFiles.reason(e));
    } catch (InvalidPathException e) {
      throw new InvalidException(variable + " is not a valid path: " + e.getReason());
    }
  }

  private static String trimNewlines(String text) {
    return TRAILING_NEWLINES.matcher(text).replaceFirst("");
  }
}

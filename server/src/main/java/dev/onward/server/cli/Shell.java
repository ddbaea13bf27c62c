package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.OnwardException;
import dev.onward.server.Environment;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The streams and variables that a command runs with. All text that is written through it is UTF-8,
 * with control characters escaped.
 *
 * @param terminals which of the streams 0, 1 and 2 a person is at
 */
record Shell(
    InputStream in,
    OutputStream out,
    PrintStream err,
    Map<String, String> variables,
    Set<Integer> terminals) {

  /** What reads the output has had enough, as {@code head} does. */
  static final class ReaderGone extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  static Shell system() {
    return new Shell(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        System.getenv(),
        Stream.of(0, 1, 2).filter(Shell::isDevice).collect(Collectors.toSet()));
  }

  /** Java has no isatty. A character device is a terminal, or /dev/null, which takes anything. */
  private static boolean isDevice(int stream) {
    try {
      int mode = (int) Files.getAttribute(Path.of("/dev/fd/" + stream), "unix:mode");
      return (mode & 0xF000) == 0x2000;
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  boolean inIsTerminal() {
    return terminals.contains(0);
  }

  boolean outIsTerminal() {
    return terminals.contains(1);
  }

  boolean errIsTerminal() {
    return terminals.contains(2);
  }

  /** A variable's value. A blank one counts as unset. */
  Optional<String> variable(String name) {
    return new Environment(variables).findValue(name).filter(value -> !value.isBlank());
  }

  /** The value of a secret variable, or the content of the file that its _FILE form names. */
  Optional<String> findSecret(String name) {
    return new Environment(variables).findSecret(name);
  }

  /** Writes one line of the result. */
  void print(String line) {
    write(Text.line(line) + "\n");
  }

  /** Writes text that may have several lines. */
  void printLines(String text) {
    text.lines().forEach(line -> print(line.replace("\t", "    ")));
  }

  /** Writes one line to standard error. */
  void note(String line) {
    err.println(Text.line(line));
  }

  /** Copies bytes unchanged to a file or a pipe, and as escaped text to a terminal. */
  void copy(InputStream bytes) throws IOException {
    if (outIsTerminal()) {
      BufferedReader lines = new BufferedReader(new InputStreamReader(bytes, UTF_8));
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        printLines(line + "\n");
      }
      return;
    }
    byte[] buffer = new byte[64 << 10];
    for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
      write(buffer, count);
    }
  }

  /** Clears a terminal's screen, and elsewhere leaves an empty line. */
  void newScreen() {
    write(outIsTerminal() ? "\033[H\033[J" : "\n");
  }

  private void write(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    write(bytes, bytes.length);
  }

  private void write(byte[] bytes, int count) {
    try {
      out.write(bytes, 0, count);
    } catch (IOException e) {
      throw "Broken pipe".equals(e.getMessage())
          ? new ReaderGone()
          : new OnwardException("cannot write the output: " + e.getMessage(), e);
    }
  }
}

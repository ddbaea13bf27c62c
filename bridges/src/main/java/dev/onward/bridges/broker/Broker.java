package dev.onward.bridges.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.bridges.Intake;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kind of broker, described without touching its client library.
 *
 * @param type the name of its source and target types
 * @param dependency the Maven coordinates of its client
 * @param clientClass a class of that client
 * @param fields the settings that its sources and targets both take
 */
public record Broker(String type, String dependency, String clientClass, List<String> fields) {
  /** A PEM file, NATS credentials, or an NKey's seed. */
  private static final Pattern CONTENTS = Pattern.compile("---BEGIN |^\\s*S[A-Z2-7]{57}\\s*$");

  /** Checks that the client is there, and that the settings hold no unknown field. */
  Fields read(String path, ObjectNode settings, List<String> more) {
    try {
      Class.forName(clientClass, false, Broker.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new InvalidException(
          "type " + type + " needs its client library; add the dependency " + dependency);
    }
    return Fields.of(
        path, settings, Stream.concat(more.stream(), fields.stream()).toArray(String[]::new));
  }

  /** What a source calls its consumer, group, queue or session: a name that any broker takes. */
  public static String nameFor(String source) {
    return "onward-"
        + (source.matches("[\\w-]{1,100}")
            ? source
            : Intake.digest(source.getBytes(UTF_8)).substring(0, 16));
  }

  /** The name of the one field of the two that is given. */
  public static String either(Fields fields, String first, String second) {
    boolean isFirst = fields.text(first).isPresent();
    if (isFirst == fields.text(second).isPresent()) {
      throw new InvalidException(
          "give either " + fields.path(first) + " or " + fields.path(second) + ", and not both");
    }
    return isFirst ? first : second;
  }

  /** The field as a name, if it is given. */
  public static Optional<String> name(Fields fields, String field) {
    return fields.text(field).map(text -> Limits.name(fields.path(field), text));
  }

  /** Reads the path of a file. What the file holds is refused unquoted, since paths are logged. */
  public static Optional<Path> file(Fields fields, String field) {
    if (fields.text(field).filter(CONTENTS.asPredicate()).isPresent()) {
      throw new InvalidException(
          fields.path(field) + " holds a key or a certificate; give the path of its file instead");
    }
    return fields.text(field).map(text -> Path.of(Limits.name(fields.path(field), text.strip())));
  }
}

package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.server.LookalikeCharacters;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns a line of NDJSON into a message of the API's batches. With a topic among the flags, the
 * line is the body. Without one it is a whole message, and the flags fill in what it leaves out.
 */
record LineFormat(ObjectNode flags) {
  /** How Jackson reports a character, which may be invisible on a terminal. */
  private static final Pattern UNEXPECTED_CHARACTER = Pattern.compile("\\(code (\\d{1,5})\\b");

  ObjectNode message(String line, long number) {
    ObjectNode message = flags.deepCopy();
    if (flags.has("idempotencyKey")) {
      message.put("idempotencyKey", flags.get("idempotencyKey").asString() + ":" + number);
    }
    if (flags.has("topic")) {
      read(JsonMapper.shared(), line);
      return message
          .put("body", line)
          .put("contentType", flags.path("contentType").asString(Api.JSON));
    }
    if (!(read(Json.MAPPER, line) instanceof ObjectNode given) || !given.has("topic")) {
      throw new InvalidException(
          "it has no \"topic\"; write each line as {\"topic\": ..., \"body\": ...}, or name a topic"
              + " after publish to send the lines as bodies");
    }
    if (flags.has("headers") && given.get("headers") instanceof ObjectNode own) {
      flags
          .get("headers")
          .forEachEntry((name, value) -> {
            if (own.propertyNames().stream().noneMatch(name::equalsIgnoreCase)) {
              own.set(name, value);
            }
          });
    }
    message.setAll(Json.given(given));
    Message.fromJson(message);
    return message;
  }

  private static JsonNode read(JsonMapper mapper, String line) {
    try {
      return mapper.readTree(line);
    } catch (UnexpectedEndOfInputException e) {
      throw new InvalidException(
          "its JSON is not complete; give one value to a line (jq -c '.[]' does so for an array),"
              + " or publish a whole file as one message with TOPIC --file FILE");
    } catch (JacksonException e) {
      String reason = e.getOriginalMessage().split(": | \\(bound| for `", 2)[0];
      Matcher character = UNEXPECTED_CHARACTER.matcher(reason);
      if (character.find() && Integer.parseInt(character.group(1)) > '~') {
        reason =
            "unexpected "
                + LookalikeCharacters.formatCodePoint(Integer.parseInt(character.group(1)));
      }
      String column = e.getLocation() == null ? "" : " at column " + e.getLocation().getColumnNr();
      throw new InvalidException(
          "it is not valid JSON" + column + " (" + reason + "); give one JSON value to a line");
    }
  }
}

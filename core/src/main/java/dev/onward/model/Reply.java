package dev.onward.model;

import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message's part in a conversation.
 *
 * @param to the topic that gets its replies
 * @param from the one subscription that may reply
 * @param group the group that it, or the request that it answers, is a part of
 * @param correlation the request that it answers
 * @param failed whether it reports a failure
 */
public record Reply(
    @Nullable String to,
    @Nullable String from,
    @Nullable UUID group,
    @Nullable UUID correlation,
    boolean failed) {
  public static final Reply NONE = new Reply(null, null, null, null, false);

  void write(Encoder out) {
    out.text(to)
        .text(from)
        .text(Objects.toString(group, null))
        .text(Objects.toString(correlation, null))
        .flag(failed);
  }

  static Reply read(Decoder in) {
    return new Reply(in.optionalText(), in.optionalText(), id(in), id(in), in.flag());
  }

  private static @Nullable UUID id(Decoder in) {
    String text = in.optionalText();
    return text == null ? null : UUID.fromString(text);
  }
}

package dev.onward.bridges;

import dev.onward.InvalidException;
import dev.onward.Message;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a source received, unchecked. If no valid message can be made of it, it is parked as it is.
 *
 * @param topic where it is published
 * @param body its bytes, which the caller no longer changes
 * @param headers its headers
 * @param identity any text that names it at this source, so that a repeat is stored or parked once;
 *     or null. It becomes the idempotency key, with the source's name, unless the details set one
 * @param details sets the key, content type and the like; it may throw {@link InvalidException}
 */
@SuppressWarnings("ArrayRecordComponent") // A body is bytes, and these are never compared.
public record Incoming(
    String topic,
    byte[] body,
    Map<String, String> headers,
    @Nullable String identity,
    UnaryOperator<Message> details) {}

package dev.onward.bridges.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits the inbound bytes into packets, and turns an invalid response topic or payload format of a
 * PUBLISH into a user property. Mosquitto forwards both. The client would disconnect at that
 * message each time that it is redelivered, which blocks the session.
 */
final class PublishSanitizer extends ByteToMessageDecoder {
  private static final int PUBLISH = 3;
  private static final int QOS_FLAGS = 0b0110;
  private static final int INCOMPLETE = -1;

  private static final int PAYLOAD_FORMAT = 0x01;
  private static final int MESSAGE_EXPIRY = 0x02;
  private static final int RESPONSE_TOPIC = 0x08;
  private static final int SUBSCRIPTION_ID = 0x0B;
  private static final int TOPIC_ALIAS = 0x23;
  private static final int USER_PROPERTY = 0x26;

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> output) {
    ByteBuf packet = input.duplicate();
    int firstByte = packet.readUnsignedByte();
    int remainingLength = readVariableInteger(packet);
    if (remainingLength == INCOMPLETE || packet.readableBytes() < remainingLength) {
      return;
    }
    ByteBuf contents = packet.readSlice(remainingLength);
    int packetLength = packet.readerIndex() - input.readerIndex();
    ByteBuf sanitized = firstByte >> 4 == PUBLISH ? sanitize(firstByte, contents) : null;
    output.add(
        sanitized == null ? input.retainedSlice(input.readerIndex(), packetLength) : sanitized);
    input.skipBytes(packetLength);
  }

  /** Returns the rewritten packet, or null if its properties are valid. */
  private static @Nullable ByteBuf sanitize(int firstByte, ByteBuf contents) {
    readPrefixed(contents);
    contents.skipBytes((firstByte & QOS_FLAGS) == 0 ? 0 : Short.BYTES);
    ByteBuf topicAndPacketId = contents.slice(0, contents.readerIndex());
    ByteBuf properties = contents.readSlice(readVariableInteger(contents));
    ByteBuf rewritten = Unpooled.buffer(properties.readableBytes());
    while (properties.isReadable()) {
      copyProperty(properties, rewritten);
    }
    if (rewritten.equals(properties.readerIndex(0))) {
      return null;
    }
    ByteBuf body = Unpooled.buffer().writeBytes(topicAndPacketId);
    writeVariableInteger(body, rewritten.readableBytes())
        .writeBytes(rewritten)
        .writeBytes(contents);
    return writeVariableInteger(Unpooled.buffer().writeByte(firstByte), body.readableBytes())
        .writeBytes(body);
  }

  private static void copyProperty(ByteBuf input, ByteBuf output) {
    int start = input.readerIndex();
    switch (input.readUnsignedByte()) {
      case PAYLOAD_FORMAT -> {
        int format = input.readUnsignedByte();
        if (format > 1) {
          writeUserProperty(output, MqttProperties.PAYLOAD_FORMAT, Integer.toString(format));
          return;
        }
      }
      case RESPONSE_TOPIC -> {
        String topic = readPrefixed(input).toString(UTF_8);
        if (!topic.matches("[^#+]+")) {
          writeUserProperty(output, MqttProperties.RESPONSE_TOPIC, topic);
          return;
        }
      }
      case MESSAGE_EXPIRY -> input.skipBytes(Integer.BYTES);
      case SUBSCRIPTION_ID -> readVariableInteger(input);
      case TOPIC_ALIAS -> input.skipBytes(Short.BYTES);
      case USER_PROPERTY -> {
        readPrefixed(input);
        readPrefixed(input);
      }
      // The content type and the correlation data.
      default -> readPrefixed(input);
    }
    output.writeBytes(input, start, input.readerIndex() - start);
  }

  private static void writeUserProperty(ByteBuf output, String name, String value) {
    output.writeByte(USER_PROPERTY);
    for (String text : List.of(name, value)) {
      byte[] bytes = text.getBytes(UTF_8);
      output.writeShort(bytes.length).writeBytes(bytes);
    }
  }

  private static ByteBuf readPrefixed(ByteBuf input) {
    return input.readSlice(input.readUnsignedShort());
  }

  /** Seven bits in each byte, least significant first. The high bit means that another follows. */
  private static int readVariableInteger(ByteBuf input) {
    int value = 0;
    for (int shift = 0; input.isReadable(); shift += 7) {
      int next = input.readUnsignedByte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    return INCOMPLETE;
  }

  private static ByteBuf writeVariableInteger(ByteBuf output, int value) {
    return value < 0x80
        ? output.writeByte(value)
        : writeVariableInteger(output.writeByte((value & 0x7F) | 0x80), value >>> 7);
  }
}

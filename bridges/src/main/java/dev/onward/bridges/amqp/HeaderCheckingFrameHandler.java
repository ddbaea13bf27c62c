package dev.onward.bridges.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandler;
import com.rabbitmq.client.impl.SocketFrameHandlerFactory;
import com.rabbitmq.client.impl.ValueWriter;
import dev.onward.Limits;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a header table that the client cannot decode, before the client sees it. The client
 * would close the connection, which returns every unacknowledged message to the queue and counts
 * against the delivery limit of each.
 */
final class HeaderCheckingFrameHandler extends SocketFrameHandler {
  /** The only header of a replaced table. Its value is the original table's bytes. */
  static final String UNDECODABLE_TABLE = "amqp-undecodable-headers";

  /** A content header starts with a class id, a weight and a body size: 2, 2 and 8 bytes. */
  private static final int PROPERTY_FLAGS_OFFSET = 12;

  /** The flags of content-type and content-encoding, the short strings before the table. */
  private static final int[] LEADING_PROPERTY_FLAGS = {1 << 15, 1 << 14};

  private HeaderCheckingFrameHandler(Socket socket) throws IOException {
    super(socket, null, AMQP.FRAME_MIN_SIZE);
  }

  static FrameHandlerFactory createFactory(ConnectionFactory settings) {
    return new SocketFrameHandlerFactory(
        settings.getConnectionTimeout(),
        settings.getSocketFactory(),
        settings.getSocketConfigurator(),
        settings.isSSL()) {
      @Override
      public FrameHandler create(Socket socket) throws IOException {
        return new HeaderCheckingFrameHandler(socket);
      }
    };
  }

  /** RabbitMQ adds headers of its own, and sends the result even if it exceeds frame_max. */
  @Override
  public void setFrameMax(int frameMax) {
    super.setFrameMax(Limits.MAX_BODY_BYTES);
  }

  @Override
  public @Nullable Frame readFrame() throws IOException {
    Frame frame = super.readFrame();
    if (frame == null || frame.getType() != AMQP.FRAME_HEADER || isDecodable(frame)) {
      return frame;
    }
    return new Frame(AMQP.FRAME_HEADER, frame.getChannel(), replaceTable(frame.getPayload()));
  }

  private static boolean isDecodable(Frame frame) {
    try {
      AMQImpl.readContentHeaderFrom(frame.getInputStream());
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private static byte[] replaceTable(byte[] payload) throws IOException {
    ByteBuffer input = ByteBuffer.wrap(payload);
    int flags = input.getShort(PROPERTY_FLAGS_OFFSET);
    int tableStart = PROPERTY_FLAGS_OFFSET + Short.BYTES;
    for (int flag : LEADING_PROPERTY_FLAGS) {
      if ((flags & flag) != 0) {
        tableStart += 1 + Byte.toUnsignedInt(payload[tableStart]);
      }
    }
    int tableEnd = tableStart + Integer.BYTES + input.getInt(tableStart);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    output.write(payload, 0, tableStart);
    new ValueWriter(new DataOutputStream(output))
        .writeTable(Map.of(UNDECODABLE_TABLE, Arrays.copyOfRange(payload, tableStart, tableEnd)));
    output.write(payload, tableEnd, payload.length - tableEnd);
    return output.toByteArray();
  }
}

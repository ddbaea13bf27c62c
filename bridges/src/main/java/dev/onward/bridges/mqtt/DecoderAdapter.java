package dev.onward.bridges.mqtt;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.internal.mqtt.MqttClientConfig;
import com.hivemq.client.internal.mqtt.codec.decoder.MqttDecoder;
import com.hivemq.client.mqtt.lifecycle.MqttClientConnectedContext;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Runs the client's decoder behind a {@link PublishSanitizer}.
 *
 * <p>The client's first callback comes with the CONNACK, when its decoder may already hold the
 * session's messages. Removing the decoder from the pipeline passes those bytes on. Netty does not
 * let it be added again, so this handler calls it.
 */
final class DecoderAdapter extends ChannelInboundHandlerAdapter {
  private final MqttDecoder decoder;
  private final Queue<Object> packets = new ArrayDeque<>();

  /** False while the decoder is still in the call that delivers the CONNACK. */
  private boolean decoderAvailable;

  private DecoderAdapter(MqttDecoder decoder) {
    this.decoder = decoder;
  }

  /** A connected listener for the client. */
  static void install(MqttClientConnectedContext connected) {
    MqttClientConfig config = (MqttClientConfig) connected.getClientConfig();
    ChannelPipeline pipeline =
        requireNonNull(config.getRawConnectionConfig()).getChannel().pipeline();
    MqttDecoder decoder = pipeline.get(MqttDecoder.class);
    pipeline
        .addAfter(MqttDecoder.NAME, "decoder-adapter", new DecoderAdapter(decoder))
        .addAfter(MqttDecoder.NAME, "publish-sanitizer", new PublishSanitizer())
        .remove(decoder);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context
        .executor()
        .execute(() -> {
          decoderAvailable = true;
          decodePackets(context);
          context.fireChannelReadComplete();
        });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object packet) {
    packets.add(packet);
    decodePackets(context);
  }

  private void decodePackets(ChannelHandlerContext context) {
    while (decoderAvailable && !packets.isEmpty()) {
      try {
        decoder.channelRead(context, packets.remove());
      } catch (Exception e) {
        context.fireExceptionCaught(e);
      }
    }
  }
}

package dev.onward.bridges.broker;

import dev.onward.Extension;
import dev.onward.Onward;
import dev.onward.StoredMessage;
import dev.onward.bridges.Sources;
import dev.onward.bridges.jms.JmsSourceType;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import tools.jackson.databind.json.JsonMapper;

/** A process that runs one source, and dies when it has stored a batch and not yet said so. */
final class DyingNode {
  static final int STATUS = 77;

  private DyingNode() {}

  /** Takes the store's file, the source's definition and, for JMS, the broker's URL. */
  public static void main(String[] arguments) throws InterruptedException {
    Extension death =
        new Extension() {
          @Override
          public void stored(List<? extends StoredMessage> messages) {
            Runtime.getRuntime().halt(STATUS);
          }
        };
    Onward onward = Onward.builder(Path.of(arguments[0])).extension(death).start();
    Sources sources =
        arguments.length > 2
            ? new Sources(onward, new JmsSourceType(new ActiveMQConnectionFactory(arguments[2])))
            : new Sources(onward);
    sources.put("from", JsonMapper.shared().readTree(arguments[1]));
    new CountDownLatch(1).await(2, TimeUnit.MINUTES);
    Runtime.getRuntime().halt(1);
  }
}

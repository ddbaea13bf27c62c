package dev.onward.bench.peers;

import dev.onward.bench.harness.Size;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Load;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.io.aio.AIOSequentialFileFactory;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;

/** Embedded ActiveMQ Artemis at its best settings, through its core API and no socket. */
final class Artemis implements Contender {
  /** Where its process looks for native libraries. */
  static final Path LIBRARIES = Trial.root().resolve("bench/target/native");

  private static final String ADDRESS = "order.placed";
  private static final String IN_PROCESS = "vm://0";

  private record Publisher(ClientSession session, ClientProducer producer) {
    void send(byte[] body) throws ActiveMQException {
      producer.send(session.createMessage(true).writeBodyBufferBytes(body));
    }
  }

  private final Trial trial;
  private final ObjIntConsumer<byte[]> handler;
  private final ActiveMQServer server;
  private final ServerLocator locator;
  private final List<String> queues;
  private final List<ClientSession> consumers = new ArrayList<>();
  private final Publisher transacted;
  private final Deque<Publisher> publishers = new ConcurrentLinkedDeque<>();

  Artemis(Trial trial, Job job, ObjIntConsumer<byte[]> handler) throws Exception {
    this.trial = trial;
    this.handler = handler;
    server = start(trial, job);
    queues = IntStream.range(0, job.copies()).mapToObj(i -> "consumer-" + i).toList();
    locator = trial.closing(ActiveMQClient.createServerLocator(IN_PROCESS));
    locator
        .setBlockOnDurableSend(true)
        .setProducerWindowSize(-1)
        .setConsumerWindowSize(-1)
        .setInitialMessagePacketSize(512);
    for (String queue : queues) {
      server.createQueue(
          QueueConfiguration.of(queue)
              .setAddress(ADDRESS)
              .setRoutingType(RoutingType.MULTICAST)
              .setDurable(true)
              .setAutoCreateAddress(true));
      consumers.add(session(true));
    }
    transacted = publisher(false);
    for (int i = 0; i < Load.PUBLISHERS; i++) {
      publishers.add(publisher(true));
    }
  }

  private static ActiveMQServer start(Trial trial, Job job) throws Exception {
    Path folder = trial.folder();
    unpackLibaioBinding();
    boolean libaio = AIOSequentialFileFactory.isSupported(folder.toFile());
    JournalType best = libaio && job != Job.DRAIN ? JournalType.ASYNCIO : JournalType.NIO;
    JournalType journal = trial.setting("journal").map(JournalType::valueOf).orElse(best);
    int syncNanos = syncNanos(folder);
    ConfigurationImpl configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(folder.toFile());
    configuration
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setJournalType(journal)
        .setJournalDatasync(true)
        .setJournalBufferTimeout_AIO(syncNanos)
        .setJournalBufferTimeout_NIO(syncNanos)
        // Journal files are filled with zeroes when made, so make them before the clock starts.
        .setJournalMinFiles(trial.size() == Size.SMOKE ? 2 : 12)
        .setJournalPoolFiles(-1)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("in-process", IN_PROCESS);
    ActiveMQServer server = ActiveMQServers.newActiveMQServer(configuration, true);
    trial.closing(server::stop);
    server.start();
    trial.note(
        "Artemis "
            + server.getVersion().getFullVersion()
            + (libaio ? ", with libaio" : ", without libaio, which could not be loaded"));
    return server;
  }

  /** Its jar holds the binding, but it loads one only from the library path. */
  private static void unpackLibaioBinding() throws IOException {
    String name = "libartemis-native-64.so";
    Path file = Files.createDirectories(LIBRARIES).resolve(name);
    if (!Files.exists(file)) {
      try (InputStream binding = Artemis.class.getResourceAsStream("/lib/linux-x86_64/" + name)) {
        Files.copy(binding, file);
      }
    }
  }

  /** How long the disk takes to sync a block, which is Artemis's advice for its buffer time-out. */
  private static int syncNanos(Path folder) throws IOException {
    long[] times = new long[101];
    try (FileChannel file =
        FileChannel.open(
            folder.resolve("probe"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      for (int i = 0; i < times.length; i++) {
        long start = System.nanoTime();
        file.write(ByteBuffer.allocate(4096), 0);
        file.force(false);
        times[i] = System.nanoTime() - start;
      }
    }
    Arrays.sort(times);
    return (int) times[times.length / 2];
  }

  private ClientSession session(boolean autoCommit) throws Exception {
    ClientSessionFactory connection = trial.closing(locator.createSessionFactory());
    return trial.closing(connection.createSession(autoCommit, autoCommit, 0));
  }

  private Publisher publisher(boolean autoCommit) throws Exception {
    ClientSession session = session(autoCommit);
    return new Publisher(session, session.createProducer(ADDRESS));
  }

  @Override
  public void publish(List<byte[]> bodies) throws ActiveMQException {
    for (byte[] body : bodies) {
      transacted.send(body);
    }
    transacted.session().commit();
  }

  @Override
  public void publishOne(byte[] body) throws ActiveMQException {
    Publisher publisher = publishers.pop();
    publisher.send(body);
    publishers.push(publisher);
  }

  @Override
  public void consume() throws ActiveMQException {
    for (int i = 0; i < queues.size(); i++) {
      int number = i;
      ClientConsumer consumer = consumers.get(i).createConsumer(queues.get(i));
      consumers.get(i).start();
      Thread thread = new Thread(() -> receive(consumer, number));
      AutoCloseable stop =
          () -> {
            consumer.close();
            thread.join();
          };
      trial.closing(stop);
      thread.start();
    }
  }

  /** Acknowledges without waiting, a thousand at a time or when no more come for 2 ms. */
  private void receive(ClientConsumer consumer, int number) {
    try {
      ClientMessage last = null;
      for (int count = 1; !consumer.isClosed(); count++) {
        ClientMessage message = consumer.receive(last == null ? 0 : 2);
        if (message != null) {
          byte[] body = new byte[message.getBodySize()];
          message.getBodyBuffer().readBytes(body);
          handler.accept(body, number);
          last = message;
        }
        if (last != null && (message == null || count % Load.BATCH == 0)) {
          last.acknowledge();
          last = null;
        }
      }
    } catch (ActiveMQException e) {
      if (!consumer.isClosed()) {
        throw new IllegalStateException(e);
      }
    }
  }

  @Override
  public long unfinished() {
    return queues.stream().mapToLong(queue -> server.locateQueue(queue).getMessageCount()).sum();
  }
}

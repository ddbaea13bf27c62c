package dev.onward.server.cli;

import dev.onward.Onward;
import dev.onward.server.AdminToken;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.event.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Run a throwaway server with sample orders and flaky endpoints.")
final class DemoCommand implements Callable<Integer> {
  private final Shell shell;
  private final CountDownLatch stop = new CountDownLatch(1);

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "By default a free port of 127.0.0.1.")
  String listen = "127.0.0.1:0";

  DemoCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Logging.start(LogLayout.Format.TEXT, Level.ERROR);
    CompletableFuture<Void> cleanedUp = new CompletableFuture<>();
    Path folder = Files.createTempDirectory("onward-demo");
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              stop.countDown();
              cleanedUp.join();
            }));
    ServerSettings settings =
        new ServerSettings().dataFolder(folder).retention(Duration.ofHours(1));
    try (DemoShop shop = new DemoShop();
        Server server = Server.start(settings.listen(listen))) {
      shop.subscriptions().forEach(server.onward().subscriptions()::put);
      welcome(server, folder);
      trade(shop, server.onward());
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      } finally {
        cleanedUp.complete(null);
      }
    }
    return 0;
  }

  private void welcome(Server server, Path folder) {
    shell.printLines(
        """
        A made-up shop publishes %d orders a second, for emails, billing and a warehouse.
        Ctrl-C ends the demo and deletes its data.

        %s
        For the commands below, in another terminal:
          export ONWARD_URL=%s ONWARD_TOKEN="$(cat '%s')"\
        """
            .formatted(
                DemoShop.ORDERS_PER_SECOND,
                ConsoleCommand.formatStartupLine(shell, server),
                server.url(),
                AdminToken.file(folder).toString().replace("'", "'\\''")));
  }

  private void trade(DemoShop shop, Onward onward) throws InterruptedException {
    DemoStory story = new DemoStory(onward, shell);
    while (!stop.await(1000 / DemoShop.ORDERS_PER_SECOND, TimeUnit.MILLISECONDS)) {
      onward.publish(shop.nextOrder());
      story.step();
    }
  }
}

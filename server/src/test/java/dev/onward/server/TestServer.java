package dev.onward.server;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** A server in this JVM, on a free port. */
public final class TestServer implements AutoCloseable {
  private static final Map<TestDatabase.Kind, TestServer> SHARED =
      new EnumMap<>(TestDatabase.Kind.class);
  private static final String TOKEN = "admin-token";

  private final Path folder = Programs.temporaryFolder("server");
  private final Server server;

  public TestServer(Consumer<ServerSettings> change) {
    ServerSettings settings =
        new ServerSettings().dataFolder(folder).listen("127.0.0.1:0").token(TOKEN);
    change.accept(settings);
    try {
      server = Server.start(settings);
    } catch (RuntimeException e) {
      Programs.delete(folder);
      throw e;
    }
  }

  /** The one server of each store, for tests that keep to names of their own. */
  public static synchronized TestServer shared(TestDatabase.Kind kind) {
    return SHARED.computeIfAbsent(
        kind,
        any -> {
          String db =
              kind == TestDatabase.Kind.SQLITE
                  ? null
                  : Postgres.shared().url(Postgres.shared().createDatabase());
          TestServer started = new TestServer(settings -> settings.db(db));
          Runtime.getRuntime().addShutdownHook(new Thread(() -> Programs.delete(started.folder)));
          return started;
        });
  }

  public Server server() {
    return server;
  }

  public Http http() {
    return new Http(server.url(), TOKEN);
  }

  @Override
  public void close() {
    server.close();
    Programs.delete(folder);
  }
}

package dev.onward.server.api;

import dev.onward.fixtures.TestDatabase;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test against the shared server of each store, with a name that no other test has. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
abstract class OnBothStores {
  private static final AtomicInteger NAMES = new AtomicInteger();

  @Parameter TestDatabase.Kind kind;
  final String name = "case" + NAMES.incrementAndGet();
  final String messages = "/v1/topics/" + name + "/messages";
  final String subscription = "/v1/subscriptions/" + name;
  Http http;

  @BeforeEach
  void connect() {
    http = TestServer.shared(kind).http();
  }

  /** The JSON with this test's name in place of each NAME. */
  String named(String json) {
    return json.replace("NAME", name);
  }
}

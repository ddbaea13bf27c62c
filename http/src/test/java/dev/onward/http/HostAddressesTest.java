package dev.onward.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostAddressesTest {
  private Future<List<InetSocketAddress>> answer = at(1);
  private Duration now = Duration.ZERO;
  private final HostAddresses host = new HostAddresses(() -> answer, () -> now.toNanos());

  @Test
  void aRecentAddressServesWhileItIsLookedUpAgainAndAnOldOneDoesNot() {
    assertThat(host.get().result()).isEqualTo(at(1).result());
    answer = at(2);
    now = Duration.ofSeconds(10);
    assertThat(host.get().result()).isEqualTo(at(1).result());
    assertThat(host.get().result()).isEqualTo(at(2).result());

    answer = at(3);
    now = Duration.ofDays(1);
    assertThat(host.get().result()).isEqualTo(at(3).result());
  }

  @Test
  void aFailureIsNotServedOnceItIsStale() {
    answer = Future.failedFuture("no such host");
    assertThat(host.get().failed()).isTrue();
    answer = at(1);
    now = Duration.ofSeconds(10);
    assertThat(host.get().result()).isEqualTo(at(1).result());
  }

  private static Future<List<InetSocketAddress>> at(int host) {
    return Future.succeededFuture(List.of(new InetSocketAddress("127.0.0." + host, 80)));
  }
}

package dev.onward.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The addresses of one host, by the system's resolver. Connections are made to exactly the
 * addresses that were judged, so a name cannot change its meaning in between. Confined to one event
 * loop.
 */
final class HostAddresses {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** An older address may be another host's by now. */
  private static final long USABLE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Supplier<Future<List<InetSocketAddress>>> resolver;
  private final LongSupplier nanos;
  private @Nullable Future<List<InetSocketAddress>> known;
  private @Nullable Future<List<InetSocketAddress>> lookingUp;
  private long lookedUpAt;

  HostAddresses(Context context, Url url, boolean allowLinkLocal) {
    this(() -> context.executeBlocking(() -> lookUp(url, allowLinkLocal), false), System::nanoTime);
  }

  HostAddresses(Supplier<Future<List<InetSocketAddress>>> resolver, LongSupplier nanos) {
    this.resolver = resolver;
    this.nanos = nanos;
  }

  /** The addresses, the likeliest first. Recent ones serve while they are looked up again. */
  Future<List<InetSocketAddress>> get() {
    long age = nanos.getAsLong() - lookedUpAt;
    Future<List<InetSocketAddress>> last = known;
    if (last != null && age < FRESH_NANOS) {
      return last;
    }
    Future<List<InetSocketAddress>> lookup = lookingUp == null ? begin() : lookingUp;
    return last != null && last.succeeded() && age < USABLE_NANOS ? last : lookup;
  }

  private Future<List<InetSocketAddress>> begin() {
    Future<List<InetSocketAddress>> lookup = resolver.get().map(this::inKnownOrder);
    lookingUp = lookup;
    return lookup.onComplete(result -> {
      known = lookup;
      lookingUp = null;
      lookedUpAt = nanos.getAsLong();
    });
  }

  /** Moves an address that could not be reached to the end. */
  void demote(InetSocketAddress address) {
    if (known != null && known.succeeded()) {
      known =
          Future.succeededFuture(
              known.result().stream().sorted(Comparator.comparing(address::equals)).toList());
    }
  }

  /** Keeps the address in use first, and with it the pooled connections. */
  private List<InetSocketAddress> inKnownOrder(List<InetSocketAddress> found) {
    List<InetSocketAddress> before =
        known != null && known.succeeded() ? known.result() : List.of();
    return Stream.concat(before.stream().filter(found::contains), found.stream())
        .distinct()
        .toList();
  }

  private static List<InetSocketAddress> lookUp(Url url, boolean allowLinkLocal)
      throws IOException {
    List<InetAddress> all = resolveName(url.hostName());
    return (allowLinkLocal ? all : AddressGuard.allowed(url.host(), all))
        .stream().map(each -> new InetSocketAddress(each, url.portOrDefault())).toList();
  }

  /** RFC 6761 reserves the names under {@code localhost} for loopback; not all resolvers know. */
  private static List<InetAddress> resolveName(String name) throws IOException {
    return name.endsWith(".localhost") || name.endsWith(".localhost.") || name.equals("localhost.")
        ? List.of(InetAddress.ofLiteral("127.0.0.1"), InetAddress.ofLiteral("::1"))
        : List.of(InetAddress.getAllByName(name));
  }
}

package dev.onward.server.console;

import dev.onward.Registry;
import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who is signed in. A browser holds a random secret, and the store holds its hash with the id of
 * the token that signed in. So every node knows a sign-in, and it ends when its token does.
 */
final class SignIns {
  static final Duration LIFETIME = Duration.ofHours(12);
  private static final Duration LINK_LIFETIME = Duration.ofDays(1);
  private static final int MOST_PER_TOKEN = 100;

  private final Registry registry;
  private final Tokens tokens;
  private final InstantSource clock;
  private final Registry links;

  SignIns(Registry registry, Registry links, Tokens tokens, InstantSource clock) {
    this.links = links;
    this.registry = registry;
    this.tokens = tokens;
    this.clock = clock;
  }

  /** What forms must send back. Only who knows the secret can work it out. */
  static String csrf(String secret) {
    return Tokens.hash("csrf " + secret);
  }

  /** Who holds the secret, as this node knows from memory. It does not block. */
  Optional<Caller> caller(String secret) {
    return Optional.ofNullable(registry.all().get(Tokens.hash(secret))).flatMap(this::caller);
  }

  /** As {@link #caller(String)}, knowing of a sign-in that another node has only just made. */
  Optional<Caller> callerInStore(String secret) {
    registry.refresh();
    tokens.refresh();
    return caller(secret);
  }

  Optional<Caller> holderOf(String token) {
    if (tokens.authenticate(token).isEmpty() && Tokens.looksScoped(token)) {
      tokens.refresh();
    }
    return tokens.authenticate(token);
  }

  /** Signs the caller in, and returns the browser's secret. */
  String begin(Caller caller) {
    return issueSecret(registry, caller, LIFETIME);
  }

  void end(String secret) {
    registry.delete(Tokens.hash(secret));
  }

  /** Stores a single-use link, which every node accepts, and returns its secret. */
  String newLink(Caller caller) {
    return issueSecret(links, caller, LINK_LIFETIME);
  }

  /** Deletes a link, and returns its caller if this was its first use and it has not expired. */
  Optional<Caller> useLink(String secret) {
    links.refresh();
    tokens.refresh();
    String hash = Tokens.hash(secret);
    return Optional.ofNullable(links.all().get(hash))
        .flatMap(this::caller)
        .filter(_ -> links.delete(hash));
  }

  private String issueSecret(Registry destination, Caller caller, Duration lifetime) {
    forgetOld(destination, caller.id());
    String secret = Tokens.generate();
    ObjectNode document = JsonNodeFactory.instance.objectNode().put("token", caller.id());
    destination.put(
        Tokens.hash(secret), document.put("ends", clock.instant().plus(lifetime).toEpochMilli()));
    return secret;
  }

  private Optional<Caller> caller(JsonNode signIn) {
    return ends(signIn) > clock.millis()
        ? tokens.find(signIn.path("token").asString())
        : Optional.empty();
  }

  /** Deletes those that have ended, and the token's oldest, so that their number is bounded. */
  private void forgetOld(Registry documents, String token) {
    List<Map.Entry<String, JsonNode>> newestFirst = new ArrayList<>(documents.all().entrySet());
    newestFirst.sort(Comparator.comparingLong(entry -> -ends(entry.getValue())));
    int own = 0;
    for (Map.Entry<String, JsonNode> entry : newestFirst) {
      boolean surplus =
          entry.getValue().path("token").asString().equals(token) && ++own >= MOST_PER_TOKEN;
      if (surplus || ends(entry.getValue()) <= clock.millis()) {
        documents.delete(entry.getKey());
      }
    }
  }

  private static long ends(JsonNode signIn) {
    return signIn.path("ends").asLong();
  }
}

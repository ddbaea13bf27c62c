package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Registry;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The tokens that a server accepts: its admin token, and the scoped ones that all nodes share. Only
 * a token's SHA-256 is stored, which is enough for 256 random bits.
 */
public final class Tokens {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern FORM = Pattern.compile("onw_[\\w-]{43}");

  private final Onward onward;
  private final Registry registry;
  private final byte[] adminToken;
  private final Caller admin;
  private volatile Index index = new Index(new TreeMap<>(), Map.of());

  /**
   * A scoped token, without its secret.
   *
   * @param caller its name and scopes
   * @param createdAt when it was made
   */
  public record Entry(Caller caller, Instant createdAt) {}

  private record Index(SortedMap<String, JsonNode> documents, Map<String, Caller> byHash) {}

  /** The tokens of the node's store, and the given admin token. */
  public Tokens(Onward onward, String adminToken) {
    this.onward = onward;
    this.registry = onward.registry("tokens");
    this.adminToken = adminToken.getBytes(UTF_8);
    this.admin = new Caller(hash("admin " + adminToken), "admin", List.of("admin"));
  }

  /** The holder of the admin token. */
  public Caller admin() {
    return admin;
  }

  /** The caller with this {@link Caller#id}, unless its token was revoked. It does not block. */
  public Optional<Caller> find(String id) {
    return id.equals(admin.id()) ? Optional.of(admin) : Optional.ofNullable(byHash().get(id));
  }

  /** Who holds the token, as this node knows from memory. It does not block. */
  public Optional<Caller> authenticate(String token) {
    if (MessageDigest.isEqual(token.getBytes(UTF_8), adminToken)) {
      return Optional.of(admin);
    }
    return Optional.ofNullable(byHash().get(hash(token)));
  }

  /** Whether the text has the form of a scoped token, which another node may have just made. */
  public static boolean looksScoped(String token) {
    return FORM.matcher(token).matches();
  }

  /** Reads the store now, so that tokens made on other nodes are known. It blocks. */
  public void refresh() {
    registry.refresh();
  }

  /** Makes a token, on the actor's word, and returns its secret. */
  public String create(Caller actor, String name, List<String> scopes) {
    if (!Limits.name("name", name).matches("(?!\\.+$)[^/\\p{Z}]+") || name.equals(admin.name())) {
      throw new InvalidException(
          "name is " + Limits.quote(name) + "; use one like shop: not admin, no space or slash");
    }
    if (scopes.isEmpty()) {
      throw new InvalidException("scopes is empty; give at least one, such as publish:order.>");
    }
    String token = generate();
    Caller holder = new Caller(hash(token), name, scopes);
    ObjectNode document = JsonNodeFactory.instance.objectNode();
    document.put("hash", holder.id()).put("createdAt", Instant.now().toString());
    holder.scopes().forEach(document.putArray("scopes")::add);
    if (!registry.putIfAbsent(name, document)) {
      throw new ConflictException(
          "token " + Limits.quote(name) + " exists; delete it first, or choose another name");
    }
    onward.as(actor.name()).operations().record("token.create", name);
    return token;
  }

  /** Revokes a token: at once on this node, and within a second on the others. */
  public void delete(Caller actor, String name) {
    if (!registry.delete(Limits.name("name", name))) {
      throw new NotFoundException("there is no token " + Limits.quote(name));
    }
    onward.as(actor.name()).operations().record("token.delete", name);
  }

  /** The scoped tokens, by name. */
  public SortedMap<String, Entry> list() {
    SortedMap<String, Entry> entries = new TreeMap<>();
    registry.all().forEach((name, document) -> entries.put(name, entry(name, document)));
    return entries;
  }

  @SuppressWarnings("ReferenceEquality") // The registry gives the same map until it changes.
  private Map<String, Caller> byHash() {
    SortedMap<String, JsonNode> documents = registry.all();
    Index known = index;
    if (known.documents() != documents) {
      Map<String, Caller> callers = new HashMap<>();
      documents.forEach((name, document) ->
          callers.put(document.path("hash").asString(), entry(name, document).caller()));
      known = new Index(documents, callers);
      index = known;
    }
    return known.byHash();
  }

  private static Entry entry(String name, JsonNode document) {
    return new Entry(
        new Caller(
            document.path("hash").asString(),
            name,
            document.path("scopes").valueStream().map(JsonNode::asString).toList()),
        Instant.parse(document.path("createdAt").asString()));
  }

  /** A new secret of 256 random bits. */
  public static String generate() {
    byte[] secret = new byte[32];
    RANDOM.nextBytes(secret);
    return "onw_" + Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
  }

  /** What is stored in place of a secret. */
  public static String hash(String token) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}

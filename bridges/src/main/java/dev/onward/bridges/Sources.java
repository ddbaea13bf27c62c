package dev.onward.bridges;

import dev.onward.ConflictException;
import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a node's sources. Definitions are kept in the store, so each node that has a {@code Sources}
 * follows them. Safe for use by many threads. Close it before the node.
 */
public final class Sources implements AutoCloseable {
  static final String REGISTRY = "sources";

  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration IDLE_TICK = Duration.ofSeconds(1);
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(10);

  private final Onward onward;
  private final Registry definitions;
  private final Registry remoteSubscriptions;
  private final Map<String, SourceType> types;
  private final SourceSlot.Plan cleanupPlan;
  private final SortedMap<String, SourceSlot> slots = new TreeMap<>();
  private final Set<String> local = new HashSet<>();
  private final List<Consumer<String>> watchers = new ArrayList<>();
  private final Thread supervisor = new Thread(this::supervise, "onward-sources");
  private volatile boolean closed;

  /**
   * Starts the stored sources.
   *
   * @param more types beside, or in place of, those that {@link ServiceLoader} finds
   */
  public Sources(Onward onward, SourceType... more) {
    this(onward, Map.of(), more);
  }

  /**
   * Puts these definitions, and only then starts the stored sources. So a source whose definition
   * has changed since the last run takes nothing under the old one.
   *
   * @param wanted by name, each as JSON or as a map of its fields
   * @param more types beside, or in place of, those that {@link ServiceLoader} finds
   */
  public Sources(Onward onward, Map<String, ?> wanted, SourceType... more) {
    this.onward = onward;
    definitions = onward.registry(REGISTRY);
    remoteSubscriptions = RemoteSubscriptions.getRegistry(onward);
    types = types(more);
    cleanupPlan = new SourceSlot.Plan(intake -> new SourceCleanup(types, intake), true);
    wanted.forEach((name, fields) -> put(name, JsonMapper.shared().<JsonNode>valueToTree(fields)));
    supervisor.setDaemon(true);
    supervisor.start();
  }

  /**
   * Checks a definition without a node, and connects to nothing.
   *
   * @throws InvalidException naming the source, the field and the remedy
   */
  public static void check(String name, JsonNode definition) {
    prepare(types(), name, definition, null);
  }

  /**
   * Creates or replaces a source, and returns whether it is new. A masked secret keeps the stored
   * one, unless the URL's host changes. {@code name} and {@code status} are ignored.
   */
  public boolean put(String name, JsonNode definition) {
    definitions.refresh();
    ObjectNode stored = (ObjectNode) definitions.all().get(name);
    ObjectNode prepared = prepare(types, name, definition, stored);
    refuseIfLocal(name);
    boolean created = !prepared.equals(stored) && definitions.put(name, prepared);
    LockSupport.unpark(supervisor);
    return created;
  }

  /** As {@link #put(String, JsonNode)}, with the fields in a map. */
  public boolean put(String name, Map<String, ?> definition) {
    return put(name, JsonMapper.shared().<JsonNode>valueToTree(definition));
  }

  /**
   * Runs a source that is made in code, such as one on the application's own pool, until it is
   * deleted. It runs on this node alone, and is not stored.
   *
   * @param type what it is listed as
   */
  public synchronized void run(String name, String type, Source.Opener opener) {
    if (get(checkName(name)).isPresent()) {
      throw new ConflictException("source " + Limits.quote(name) + " exists; use another name");
    }
    local.add(name);
    slot(name)
        .define(
            JsonNodeFactory.instance.objectNode().put("type", type),
            () -> new SourceSlot.Plan(opener, false));
    LockSupport.unpark(supervisor);
  }

  /** The source, with its secrets masked. */
  public Optional<SourceStatus> get(String name) {
    return Optional.ofNullable(follow().get(name))
        .filter(SourceSlot::defined)
        .map(SourceSlot::status);
  }

  /** Every source, in order of name, with its secrets masked. */
  public List<SourceStatus> list() {
    return follow().values().stream().filter(SourceSlot::defined).map(SourceSlot::status).toList();
  }

  /** A sentence for each source that is failing on this node, or detected a gap within a day. */
  public List<String> problems() {

    List<String> problems = new ArrayList<>();
    for (SourceStatus source : list()) {
      if (source.error() != null) {
        problems.add("Source \"" + source.name() + "\" is failing: " + source.error());
      }
      source
          .findRecentGap()
          .ifPresent(gap ->
              problems.add(
                  "Source \"" + source.name() + "\" detected a gap: " + gap.description()));
    }
    return List.copyOf(problems);
  }

  /**
   * Deletes the source; each node stops it after the batch in hand. What it subscribed or bound at
   * the broker is then removed in the background.
   *
   * @throws NotFoundException if there is none
   */
  public void delete(String name) {
    if (!removeLocal(name) && !definitions.delete(name)) {
      throw new NotFoundException("there is no source " + Limits.quote(name));
    }
    if (!remoteSubscriptions.all().containsKey(name)) {
      SourceState.delete(onward, name);
    }
    LockSupport.unpark(supervisor);
  }

  /** Stops each source after the batch in hand, waiting up to ten seconds in all. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(supervisor);
    try {
      supervisor.join(CLOSE_LIMIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tells the watcher the name of each source, now and whenever one comes or goes. */
  synchronized void watch(Consumer<String> watcher) {
    watchers.add(watcher);
    List.copyOf(slots.keySet()).forEach(watcher);
  }

  synchronized Optional<SourceSlot> find(String name) {
    return Optional.ofNullable(slots.get(name));
  }

  private void supervise() {
    while (!closed) {
      SortedMap<String, SourceSlot> all = follow();
      all.forEach((name, slot) -> {
        if (!slot.step()) {
          forgetIfDeleted(name, slot);
        }
      });
      LockSupport.parkNanos((all.isEmpty() ? IDLE_TICK : TICK).toNanos());
    }
    long deadline = System.nanoTime() + CLOSE_LIMIT.toNanos();
    Collection<SourceSlot> all = follow().values();
    all.forEach(SourceSlot::step);
    try {
      for (SourceSlot slot : all) {
        slot.finish(Duration.ofNanos(deadline - System.nanoTime()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Brings the slots in line with the definitions in this node's memory, and returns a copy. */
  private synchronized SortedMap<String, SourceSlot> follow() {
    Map<String, JsonNode> stored = closed ? Map.of() : definitions.all();
    stored.forEach((name, json) -> {
      if (!local.contains(name) && json instanceof ObjectNode definition) {
        slot(name).define(definition, () -> plan(definition));
      }
    });
    Set<String> subscribedNames = closed ? Set.of() : getSubscribedNames();
    subscribedNames.forEach(this::slot);
    slots.forEach((name, slot) -> {
      if (closed || (!stored.containsKey(name) && !local.contains(name))) {
        slot.undefine(subscribedNames.contains(name) ? cleanupPlan : null);
      }
    });
    return new TreeMap<>(slots);
  }

  /** The sources that have connected to a broker with a type that this node has. */
  private Set<String> getSubscribedNames() {
    return remoteSubscriptions.all().entrySet().stream()
        .filter(entry -> types.containsKey(RemoteSubscriptions.getTypeName(entry.getValue())))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private SourceSlot.Plan plan(ObjectNode definition) {
    SourceType type = typeOf(types, definition);
    type.check(definition);
    return new SourceSlot.Plan(
        intake -> {
          new SourceCleanup(types, intake).removeOtherType(type.name());
          return type.open(definition.deepCopy(), intake);
        },
        type.oneNodeAtATime());
  }

  private SourceSlot slot(String name) {
    SourceSlot slot = slots.get(name);
    if (slot == null) {
      slot = new SourceSlot(name, onward);
      slots.put(name, slot);
      watchers.forEach(watcher -> watcher.accept(name));
    }
    return slot;
  }

  private synchronized void forgetIfDeleted(String name, SourceSlot slot) {
    if (slot.isUnused()) {
      slots.remove(name);
      watchers.forEach(watcher -> watcher.accept(name));
    }
  }

  private synchronized boolean removeLocal(String name) {
    return local.remove(name);
  }

  private synchronized void refuseIfLocal(String name) {
    if (local.contains(name)) {
      throw new ConflictException(
          "source " + Limits.quote(name) + " is made in code on this node; use another name");
    }
  }

  private static ObjectNode prepare(
      Map<String, SourceType> types, String name, JsonNode json, @Nullable ObjectNode stored) {
    checkName(name);
    try {
      if (!(json instanceof ObjectNode given)) {
        throw new InvalidException("the definition must be an object with a type and a url");
      }
      ObjectNode definition = Secrets.restore(given, stored).remove(List.of("name", "status"));
      SourceType type = typeOf(types, definition);
      type.check(definition.put("type", type.name()));
      return definition;
    } catch (InvalidException e) {
      throw new InvalidException("source " + Limits.quote(name) + ": " + e.getMessage());
    }
  }

  private static String checkName(String name) {
    if (!Limits.name("the source's name", name).matches("(?!\\.+$)[^/\\p{Z}]+")) {
      throw new InvalidException(
          "the source's name is " + Limits.quote(name) + "; use one like legacy-orders");
    }
    return name;
  }

  private static SourceType typeOf(Map<String, SourceType> types, ObjectNode definition) {
    String[] names = types.keySet().toArray(String[]::new);
    return Fields.of("", definition.deepCopy().retain("type"), "type")
        .choice("type", names)
        .map(types::get)
        .orElseThrow(
            () -> new InvalidException("type is missing; use " + String.join(" or ", names)));
  }

  private static Map<String, SourceType> types(SourceType... more) {
    Map<String, SourceType> types = new TreeMap<>();
    ServiceLoader.load(SourceType.class).forEach(type -> types.put(type.name(), type));
    Stream.of(more).forEach(type -> types.put(type.name(), type));
    return types;
  }
}

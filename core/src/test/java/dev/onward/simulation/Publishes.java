package dev.onward.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Message;
import dev.onward.model.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the log against what publishers were told: nothing lost, invented, doubled or overtaken.
 */
final class Publishes {
  private final Simulation world;

  /** For each message that may be logged, those of its key that must be logged first. */
  private final Map<String, List<String>> predecessors = new HashMap<>();

  private final List<Message> acknowledged = new ArrayList<>();

  /** The messages whose commit a failover may have lost. */
  private final Set<String> possiblyLost = new HashSet<>();

  private Set<String> logged = new HashSet<>();
  private List<String> parkedAsInvalid = List.of();

  /** The bodies of the messages that were acknowledged, and of those logged, at one time. */
  record Snapshot(Set<String> acknowledged, Set<String> logged) {}

  Publishes(Simulation world) {
    this.world = world;
  }

  void offered(List<Message> messages) {
    List<Message> earlier = new ArrayList<>(acknowledged);
    for (Message message : messages) {
      predecessors.put(
          text(message.body()),
          earlier.stream()
              .filter(other -> other.key().isPresent() && other.key().equals(message.key()))
              .map(other -> text(other.body()))
              .toList());
      earlier.add(message);
    }
  }

  void acknowledged(List<Message> messages) {
    acknowledged.addAll(messages);
  }

  void logged(Entry entry) {
    String body = text(entry.body());
    List<String> earlier = predecessors.get(body);
    world.require(
        earlier != null && logged.add(body),
        () -> "message " + body + " is logged twice, or was rolled back");
    List<String> overtaken =
        earlier.stream().filter(other -> mustBeLogged(other) && !logged.contains(other)).toList();
    world.require(overtaken.isEmpty(), () -> "message " + body + " overtook " + overtaken);
  }

  /** Checks the bodies of all the outbox rows that are parked as invalid. */
  void checkParkedAsInvalid(List<String> bodies) {
    parkedAsInvalid = bodies;
    world.require(
        Set.copyOf(bodies).size() == bodies.size()
            && bodies.stream()
                .allMatch(body ->
                    body.contains(RefusedValues.BODY_MARKER) && predecessors.containsKey(body)),
        () -> "a valid, duplicate or rolled-back row is parked as invalid: " + bodies);
  }

  /** The acknowledged messages that are not yet logged or, if refused, parked as invalid. */
  List<String> findUnstored() {
    return acknowledged.stream()
        .map(message -> text(message.body()))
        .filter(body ->
            !possiblyLost.contains(body)
                && !logged.contains(body)
                && !parkedAsInvalid.contains(body))
        .toList();
  }

  Snapshot takeSnapshot() {
    Set<String> bodies = new HashSet<>();
    acknowledged.forEach(message -> bodies.add(text(message.body())));
    return new Snapshot(bodies, Set.copyOf(logged));
  }

  void restore(Snapshot snapshot) {
    logged = new HashSet<>(snapshot.logged());
    predecessors.keySet().stream()
        .filter(body -> !snapshot.acknowledged().contains(body))
        .forEach(possiblyLost::add);
  }

  private boolean mustBeLogged(String body) {
    return !possiblyLost.contains(body) && !body.contains(RefusedValues.BODY_MARKER);
  }

  private static String text(byte[] body) {
    return new String(body, UTF_8);
  }
}

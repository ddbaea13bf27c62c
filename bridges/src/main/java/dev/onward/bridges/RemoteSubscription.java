package dev.onward.bridges;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * A binding, consumer or session for which a broker collects messages until it is removed.
 *
 * @param id equal for two sources of one type if removing it for one would affect the other
 * @param attributes what the source's type needs to remove it
 */
public record RemoteSubscription(String id, Map<String, String> attributes) {
  /** The value of an attribute that is present. */
  public String getAttribute(String name) {
    return requireNonNull(attributes.get(name), name);
  }
}

package dev.onward.http;

import dev.onward.InvalidException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Masks the credentials in a target's settings, and restores those that come back masked. */
final class Credentials {
  static final String MASK = "********";

  private Credentials() {}

  /** Where one credential stands, alone or within a URL. */
  private record Slot(String parent, String name, boolean inUrl) {
    String field() {
      return "target." + (parent.isEmpty() ? "" : parent + ".") + name;
    }

    JsonNode owner(JsonNode settings) {
      return parent.isEmpty() ? settings : settings.path(parent);
    }

    Optional<String> text(JsonNode settings) {
      return owner(settings).properties().stream()
          .filter(entry -> entry.getKey().equalsIgnoreCase(name))
          .map(Map.Entry::getValue)
          .filter(value -> value.isValueNode() && !value.isNull())
          .map(JsonNode::asString)
          .findFirst();
    }

    Optional<Url> url(JsonNode settings) {
      return text(settings).map(text -> Url.parse(field(), text, "http", "https", "socks5"));
    }

    void set(ObjectNode settings, String value) {
      ((ObjectNode) owner(settings)).put(name, value);
    }

    /** The field as it is shown. A URL loses its fragment, which is never sent. */
    Optional<String> getMaskedText(JsonNode settings) {
      return text(settings)
          .map(text -> {
            if (!inUrl) {
              return MASK;
            }
            Url masked = UrlMask.mask(url(settings).orElseThrow());
            return UrlMask.hasMask(masked) || text.contains("#") ? masked.text() : text;
          });
    }

    boolean hasMask(JsonNode given) {
      return inUrl
          ? url(given).filter(UrlMask::hasMask).isPresent()
          : text(given).filter(MASK::equals).isPresent();
    }

    /** The given field with its masks replaced, or empty if a masked value is not stored. */
    Optional<String> getRestoredText(JsonNode given, JsonNode stored) {
      if (text(given).equals(getMaskedText(stored))) {
        return text(stored);
      }
      return inUrl
          ? url(stored)
              .flatMap(url -> UrlMask.restore(url(given).orElseThrow(), url))
              .map(Url::text)
          : Optional.empty();
    }

    /** Whether this URL now leads to another host, or to the same one without TLS. */
    boolean moved(JsonNode given, JsonNode stored) {
      Url after = url(given).orElse(null);
      Url before = url(stored).orElse(null);
      return after != null
          && (before == null
              || !before.host().equals(after.host())
              || (before.secure() && !after.secure()));
    }
  }

  private static final class Slots {
    static final Slot URL = new Slot("", "url", true);
    static final Slot PROXY = new Slot("", "proxy", true);
    static final Slot TOKEN_URL = new Slot("oauth2", "tokenUrl", true);

    static List<Slot> of(JsonNode settings) {
      List<Slot> all = new ArrayList<>(List.of(URL, PROXY, TOKEN_URL));
      all.add(new Slot("oauth2", "clientSecret", false));
      all.add(new Slot("tls", "key", false));
      settings
          .path("headers")
          .propertyNames()
          .forEach(name -> all.add(new Slot("headers", name, false)));
      return all;
    }
  }

  static void mask(ObjectNode settings) {
    for (Slot slot : Slots.of(settings)) {
      slot.getMaskedText(settings).ifPresent(masked -> slot.set(settings, masked));
    }
  }

  /** A stored credential is restored only while it goes where it went before. */
  static void restore(ObjectNode given, JsonNode stored) {
    for (Slot slot : Slots.of(given)) {
      if (!slot.hasMask(given)) {
        continue;
      }
      String value =
          slot.getRestoredText(given, stored)
              .orElseThrow(() ->
                  new InvalidException(
                      slot.field() + " is masked, but none is stored; give its value"));
      boolean moved = Slots.PROXY.moved(given, stored);
      if (!slot.equals(Slots.PROXY)) {
        moved |= Slots.URL.moved(given, stored);
        moved |= slot.parent.equals("oauth2") && Slots.TOKEN_URL.moved(given, stored);
      }
      if (moved) {
        throw new InvalidException(
            slot.field()
                + " is masked, and would now go to another host or without TLS; give its value again");
      }
      slot.set(given, value);
    }
  }
}

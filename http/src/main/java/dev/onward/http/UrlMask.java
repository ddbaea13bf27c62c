package dev.onward.http;

import static dev.onward.http.Credentials.MASK;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Masks the user, the password and the query values of a URL, and restores them. */
final class UrlMask {
  /** A parameter with nothing but padding after its first {@code =} may be a Base64 token. */
  private static final Pattern NAMED_PARAMETER = Pattern.compile("[^=]*=+[^=].*");

  private UrlMask() {}

  static Url mask(Url url) {
    return replaceParts(
        url,
        splitUserInfo(url).stream().map(part -> part.isEmpty() ? "" : MASK).toList(),
        url.listQueryParameters().stream()
            .map(parameter -> parameter.isEmpty() ? "" : getNamePrefix(parameter) + MASK)
            .toList());
  }

  static boolean hasMask(Url url) {
    return splitUserInfo(url).contains(MASK)
        || url.listQueryParameters().stream().anyMatch(UrlMask::isMasked);
  }

  /**
   * Replaces each mask in {@code given} by the part of {@code stored} that it stands for. Query
   * parameters are matched by name, and those of one name by order.
   *
   * @return empty if a masked part is not stored
   */
  static Optional<Url> restore(Url given, Url stored) {
    List<String> userInfo = new ArrayList<>(splitUserInfo(given));
    List<String> storedUserInfo = splitUserInfo(stored);
    for (int index = 0; index < userInfo.size(); index++) {
      if (userInfo.get(index).equals(MASK)) {
        if (index >= storedUserInfo.size() || storedUserInfo.get(index).isEmpty()) {
          return Optional.empty();
        }
        userInfo.set(index, storedUserInfo.get(index));
      }
    }
    List<String> unmatched = new ArrayList<>(stored.listQueryParameters());
    List<String> parameters = new ArrayList<>();
    for (String parameter : given.listQueryParameters()) {
      Optional<String> match =
          unmatched.stream()
              .filter(each -> each.isEmpty() == parameter.isEmpty())
              .filter(each -> getNamePrefix(each).equals(getNamePrefix(parameter)))
              .findFirst();
      match.ifPresent(unmatched::remove);
      if (isMasked(parameter) && match.isEmpty()) {
        return Optional.empty();
      }
      parameters.add(isMasked(parameter) ? match.orElseThrow() : parameter);
    }
    return Optional.of(replaceParts(given, userInfo, parameters));
  }

  private static boolean isMasked(String parameter) {
    return parameter.equals(getNamePrefix(parameter) + MASK);
  }

  /** The name with its {@code =}, or empty if the whole parameter is a value. */
  private static String getNamePrefix(String parameter) {
    return NAMED_PARAMETER.matcher(parameter).matches()
        ? parameter.substring(0, parameter.indexOf('=') + 1)
        : "";
  }

  private static List<String> splitUserInfo(Url url) {
    return Stream.of(url.userInfo().split(":", 2)).toList();
  }

  private static Url replaceParts(Url url, List<String> userInfo, List<String> parameters) {
    String path = url.path().split("\\?", 2)[0];
    return new Url(
        url.scheme(),
        String.join(":", userInfo),
        url.host(),
        url.port(),
        parameters.isEmpty() ? path : path + "?" + String.join("&", parameters));
  }
}

package dev.onward.bench.peers;

import java.nio.file.Path;

/** Which version of a peer is really running. */
final class Versions {
  private Versions() {}

  /** The version of the jar that holds the class, which Maven's repository names its folder by. */
  static String ofJar(Class<?> type) {
    Path jar = Path.of(type.getProtectionDomain().getCodeSource().getLocation().getPath());
    return jar.getName(jar.getNameCount() - 2).toString();
  }
}

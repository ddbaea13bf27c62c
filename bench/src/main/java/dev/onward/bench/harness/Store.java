package dev.onward.bench.harness;

import java.util.Locale;

/** Onward's two stores. */
public enum Store {
  SQLITE,
  POSTGRESQL;

  /** What reports and {@code --system} call Onward on this store. */
  public String system() {
    return "onward-" + name().toLowerCase(Locale.ROOT);
  }
}

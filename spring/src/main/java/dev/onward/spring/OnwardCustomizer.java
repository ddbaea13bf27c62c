package dev.onward.spring;

import dev.onward.OnwardBuilder;

/** A bean that changes the node's settings, after the properties have been applied. */
@FunctionalInterface
public interface OnwardCustomizer {
  /** Called once, before the node starts. */
  void customize(OnwardBuilder builder);
}

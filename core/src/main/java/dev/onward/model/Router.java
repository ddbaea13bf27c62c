package dev.onward.model;

import dev.onward.Topics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A tree of topic patterns. A match costs as much as its results, whatever the tree holds. */
public final class Router {
  private final Branch ordinary = new Branch();
  private final Branch system = new Branch();

  private static final class Branch {
    final Map<String, Branch> children = new HashMap<>();
    final Set<Long> ids = new HashSet<>();
  }

  public void add(Definition definition) {
    definition.subscription().topics().forEach(pattern -> branch(pattern).ids.add(definition.id()));
  }

  public void remove(Definition definition) {
    definition
        .subscription()
        .topics()
        .forEach(pattern -> remove(root(pattern), words(pattern), 0, definition.id()));
  }

  /** The ids of the subscriptions with a pattern that matches, rising. */
  public Set<Long> match(String topic) {
    Set<Long> ids = new TreeSet<>();
    collect(root(topic), words(topic), 0, ids);
    return ids;
  }

  private Branch branch(String pattern) {
    Branch branch = root(pattern);
    for (String word : words(pattern)) {
      branch = branch.children.computeIfAbsent(word, absent -> new Branch());
    }
    return branch;
  }

  /** Returns whether the branch is left empty. */
  private static boolean remove(Branch branch, String[] words, int depth, long id) {
    if (depth == words.length) {
      branch.ids.remove(id);
    } else {
      branch.children.computeIfPresent(
          words[depth], (word, child) -> remove(child, words, depth + 1, id) ? null : child);
    }
    return branch.ids.isEmpty() && branch.children.isEmpty();
  }

  private static void collect(@Nullable Branch branch, String[] words, int depth, Set<Long> ids) {
    if (branch != null && depth == words.length) {
      ids.addAll(branch.ids);
    } else if (branch != null) {
      collect(branch.children.get(">"), words, words.length, ids);
      collect(branch.children.get("*"), words, depth + 1, ids);
      collect(branch.children.get(words[depth]), words, depth + 1, ids);
    }
  }

  private Branch root(String topic) {
    return Topics.isSystem(topic) ? system : ordinary;
  }

  private static String[] words(String topic) {
    return topic.split("\\.", -1);
  }
}

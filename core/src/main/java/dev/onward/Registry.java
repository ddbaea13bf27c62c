package dev.onward;

import java.util.SortedMap;
import tools.jackson.databind.JsonNode;

/** Small JSON documents by name, kept in the store. A change reaches every node within a second. */
public interface Registry {
  /** Every document, in order of name, from this node's memory. Do not change them. */
  SortedMap<String, JsonNode> all();

  /** Creates or replaces a document, and returns whether it is new. */
  boolean put(String name, JsonNode document);

  /** Creates a document unless the name is taken, and returns whether it did. */
  boolean putIfAbsent(String name, JsonNode document);

  /** Deletes a document, and returns whether there was one. */
  boolean delete(String name);

  /** Reads the store now, for a caller that cannot wait for a change made on another node. */
  void refresh();
}

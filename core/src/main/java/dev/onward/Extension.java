package dev.onward;

import java.util.List;
import java.util.concurrent.Callable;

/** Watches a node, or wraps its work, as metrics and tracing do. No method may block. */
public interface Extension {
  /** Called once, when the node can be used and before it delivers anything. */
  default void started(Onward onward) {}

  /** Called on the publisher's thread; returns the message to publish in its place. */
  default Message publishing(Message message) {
    return message;
  }

  /** Called when this node has stored messages. Duplicates are left out. */
  default void stored(List<? extends StoredMessage> messages) {}

  /** Wraps each call of a Java handler, outside its own transaction. */
  default List<Outcome> handling(List<Delivery> deliveries, Callable<List<Outcome>> handler)
      throws Exception {
    return handler.call();
  }

  /** Called when an attempt at any target has ended on this node. */
  default void attempted(Delivery delivery, Attempt attempt) {}

  /** Called once, when the node has stopped. */
  default void stopped() {}
}

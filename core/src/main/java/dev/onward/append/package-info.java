/** The way in: publishes and outbox rows become numbered, routed entries of the log. */
@NullMarked
package dev.onward.append;

import org.jspecify.annotations.NullMarked;

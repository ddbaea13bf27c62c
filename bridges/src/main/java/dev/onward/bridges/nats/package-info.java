/** NATS JetStream, on {@code io.nats:jnats}. */
@NullMarked
package dev.onward.bridges.nats;

import org.jspecify.annotations.NullMarked;

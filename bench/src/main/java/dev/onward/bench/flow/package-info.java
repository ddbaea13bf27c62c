/** Whether bad messages, stuck keys, limits and waiting consumers leave the rest flowing. */
@NullMarked
package dev.onward.bench.flow;

import org.jspecify.annotations.NullMarked;

/** Finding and repairing among a million parked deliveries. */
@NullMarked
package dev.onward.bench.repair;

import org.jspecify.annotations.NullMarked;

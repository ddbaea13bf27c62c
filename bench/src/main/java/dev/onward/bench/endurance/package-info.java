/** Steady load for minutes on end. */
@NullMarked
package dev.onward.bench.endurance;

import org.jspecify.annotations.NullMarked;

/** Attempts: what runs them on workers, in order and within limits, outside every database lock. */
@NullMarked
package dev.onward.work;

import org.jspecify.annotations.NullMarked;

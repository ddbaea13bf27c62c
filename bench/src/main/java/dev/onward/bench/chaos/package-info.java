/** Runs real node processes under load and faults, and checks the history that they leave. */
@NullMarked
package dev.onward.bench.chaos;

import org.jspecify.annotations.NullMarked;

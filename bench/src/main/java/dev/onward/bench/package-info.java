/** The command that runs the benchmarks, and the list of its suites. */
@NullMarked
package dev.onward.bench;

import org.jspecify.annotations.NullMarked;

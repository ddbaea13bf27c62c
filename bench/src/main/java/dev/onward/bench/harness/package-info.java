/** Runs each system of a workload in a process of its own, and reports what it measured. */
@NullMarked
package dev.onward.bench.harness;

import org.jspecify.annotations.NullMarked;

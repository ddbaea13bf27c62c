/** The outbox and polled-table sources, beside the two ends that they join. */
@NullMarked
package dev.onward.bench.tables;

import org.jspecify.annotations.NullMarked;

/** The brokers' bridges, each beside its two ends alone. */
@NullMarked
package dev.onward.bench.bridges;

import org.jspecify.annotations.NullMarked;

/** Onward beside db-scheduler, graphile-worker and embedded Artemis. */
@NullMarked
package dev.onward.bench.peers;

import org.jspecify.annotations.NullMarked;

/** What workloads are made of: numbered bodies, publishers, and the check that all arrived. */
@NullMarked
package dev.onward.bench.load;

import org.jspecify.annotations.NullMarked;

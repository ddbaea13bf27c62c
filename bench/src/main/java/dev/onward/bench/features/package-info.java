/** Each feature, through Java, Spring, HTTP and the command line. */
@NullMarked
package dev.onward.bench.features;

import org.jspecify.annotations.NullMarked;

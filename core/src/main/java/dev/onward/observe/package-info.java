/**
 * Metrics and traces. Each extension needs its library on the class path, and nothing else does.
 */
@NullMarked
package dev.onward.observe;

import org.jspecify.annotations.NullMarked;

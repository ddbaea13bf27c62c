/** The step functions that keep a node going, and the threads that production gives them. */
@NullMarked
package dev.onward.engine;

import org.jspecify.annotations.NullMarked;

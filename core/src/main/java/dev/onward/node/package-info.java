/** The public API, on top of the engine. Each of an operator's actions exists here once. */
@NullMarked
package dev.onward.node;

import org.jspecify.annotations.NullMarked;

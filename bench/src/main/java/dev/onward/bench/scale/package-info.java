/** Large stores, many subscriptions, large bodies, a distant database and an idle server. */
@NullMarked
package dev.onward.bench.scale;

import org.jspecify.annotations.NullMarked;

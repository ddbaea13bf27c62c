/** Onward's Java API. Start at {@link dev.onward.Onward}. */
@NullMarked
package dev.onward;

import org.jspecify.annotations.NullMarked;

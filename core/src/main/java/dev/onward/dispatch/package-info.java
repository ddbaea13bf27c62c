/** Rounds: under one subscription's lock, settle what has finished and lease what is due. */
@NullMarked
package dev.onward.dispatch;

import org.jspecify.annotations.NullMarked;

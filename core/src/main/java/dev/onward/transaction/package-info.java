/** The transactions that users' code runs in. */
@NullMarked
package dev.onward.transaction;

import org.jspecify.annotations.NullMarked;

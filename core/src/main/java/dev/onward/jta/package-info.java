/** Takes part in the global transactions of a Jakarta Transactions manager. */
@NullMarked
package dev.onward.jta;

import org.jspecify.annotations.NullMarked;

/** The HTTP target, the Java client of the server, and its local spool. */
@NullMarked
package dev.onward.http;

import org.jspecify.annotations.NullMarked;

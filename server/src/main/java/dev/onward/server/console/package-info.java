/** The console: pages for people, on top of the Java API. */
@NullMarked
package dev.onward.server.console;

import org.jspecify.annotations.NullMarked;

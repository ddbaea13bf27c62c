/** The command line. {@code serve} and {@code demo} run a server; most commands call one. */
@NullMarked
package dev.onward.server.cli;

import org.jspecify.annotations.NullMarked;

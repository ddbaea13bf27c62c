/** Assembles a server: its settings, database, tokens and configuration file. */
@NullMarked
package dev.onward.server;

import org.jspecify.annotations.NullMarked;

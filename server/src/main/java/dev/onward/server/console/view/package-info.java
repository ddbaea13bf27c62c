/** What the console's templates show. Public only because the templates compile elsewhere. */
@NullMarked
package dev.onward.server.console.view;

import org.jspecify.annotations.NullMarked;

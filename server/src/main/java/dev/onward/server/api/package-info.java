/**
 * The HTTP API. A request passes from the {@code Listener} through the {@code Gate}, which checks
 * its token and reads its body within the limits, to a route that makes one call of the Java API.
 */
@NullMarked
package dev.onward.server.api;

import org.jspecify.annotations.NullMarked;

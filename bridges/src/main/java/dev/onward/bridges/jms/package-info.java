/** Jakarta Messaging, on the application's own {@link jakarta.jms.ConnectionFactory}. */
@NullMarked
package dev.onward.bridges.jms;

import org.jspecify.annotations.NullMarked;

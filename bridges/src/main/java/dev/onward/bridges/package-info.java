/** Sources: what brings messages from brokers and tables into Onward. */
@NullMarked
package dev.onward.bridges;

import org.jspecify.annotations.NullMarked;

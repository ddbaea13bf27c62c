/** A Spring Boot application that takes orders and charges for them later, exactly once. */
@NullMarked
package dev.onward.examples.orders;

import org.jspecify.annotations.NullMarked;

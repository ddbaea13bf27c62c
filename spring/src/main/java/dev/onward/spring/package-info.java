/** The Spring Boot starter. */
@NullMarked
package dev.onward.spring;

import org.jspecify.annotations.NullMarked;

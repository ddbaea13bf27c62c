/** The engine's values, their stored forms, and the decisions that are pure functions of them. */
@NullMarked
package dev.onward.model;

import org.jspecify.annotations.NullMarked;

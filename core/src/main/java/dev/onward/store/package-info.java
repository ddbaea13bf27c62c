/** All of the SQL: about one class to a table, shared by both databases. */
@NullMarked
package dev.onward.store;

import org.jspecify.annotations.NullMarked;

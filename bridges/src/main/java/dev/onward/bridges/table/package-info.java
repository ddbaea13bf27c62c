/** Sources that read database tables: an outbox in another database, and any polled table. */
@NullMarked
package dev.onward.bridges.table;

import org.jspecify.annotations.NullMarked;

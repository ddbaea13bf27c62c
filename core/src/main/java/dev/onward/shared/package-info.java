/** What every part of one node shares: its settings, clock, catalog and wake-ups. */
@NullMarked
package dev.onward.shared;

import org.jspecify.annotations.NullMarked;

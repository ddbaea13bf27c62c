/** What applications test their own publishers and handlers with. */
@NullMarked
package dev.onward.testkit;

import org.jspecify.annotations.NullMarked;

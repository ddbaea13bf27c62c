/** The server under wrk, beside nginx. */
@NullMarked
package dev.onward.bench.http;

import org.jspecify.annotations.NullMarked;

/** A small shop in plain Java: checkout, payment, shipping and an audit trail. */
@NullMarked
package dev.onward.examples.shop;

import org.jspecify.annotations.NullMarked;

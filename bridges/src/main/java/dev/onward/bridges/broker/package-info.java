/**
 * What all brokers share, and what an adapter for one implements: a {@link
 * dev.onward.bridges.broker.BrokerReader} and a {@link dev.onward.bridges.broker.BrokerWriter}.
 */
@NullMarked
package dev.onward.bridges.broker;

import org.jspecify.annotations.NullMarked;

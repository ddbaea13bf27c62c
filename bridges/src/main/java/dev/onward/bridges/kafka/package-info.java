/** Kafka, on {@code org.apache.kafka:kafka-clients}. */
@NullMarked
package dev.onward.bridges.kafka;

import org.jspecify.annotations.NullMarked;

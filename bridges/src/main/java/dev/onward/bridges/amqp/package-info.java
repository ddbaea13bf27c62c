/** RabbitMQ and AMQP 0-9-1, on {@code com.rabbitmq:amqp-client}. */
@NullMarked
package dev.onward.bridges.amqp;

import org.jspecify.annotations.NullMarked;

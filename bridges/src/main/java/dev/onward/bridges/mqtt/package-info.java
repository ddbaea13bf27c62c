/** MQTT 5, on {@code com.hivemq:hivemq-mqtt-client}. */
@NullMarked
package dev.onward.bridges.mqtt;

import org.jspecify.annotations.NullMarked;

package dev.onward.spring;

import dev.onward.Mode;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the handler of a subscription, whose policy is under {@code
 * onward.subscriptions.NAME}.
 *
 * <p>The method takes the body, a {@link dev.onward.Delivery}, or both. The body is {@code byte[]},
 * {@code String}, or any type that is read from JSON. It returns nothing, which means done, or an
 * {@link dev.onward.Outcome}. With {@link #batchSize}, each of those is a {@code List}.
 *
 * <p>The name, the topics and the batch's wait may hold {@code ${...}} placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OnwardListener {
  /** The subscription's name. Its backlog is stored under it, so keep it when the code moves. */
  String name();

  /** The topic patterns. They may be given in the properties instead. */
  String[] topics() default {};

  /**
   * When, and in which transaction, the method runs: one mode, or none for the default, durable.
   */
  Mode[] mode() default {};

  /**
   * Runs the method in a Spring transaction that also settles the delivery, so that its writes
   * happen exactly once. A {@code @Transactional} that sets nothing but {@code rollbackFor} does
   * the same.
   */
  boolean transactional() default false;

  /** Starts a message only once every earlier one of its key is settled. */
  boolean ordered() default false;

  /** Exceptions that park a delivery at once, anywhere in the chain of causes. */
  Class<? extends Throwable>[] parkOn() default {};

  /** Exceptions that count as unavailable, besides those for connections and time-outs. */
  Class<? extends Throwable>[] unavailableOn() default {};

  /** The most messages in one call. By default the method takes one message, and no lists. */
  int batchSize() default 0;

  /** How long a message waits for a batch to fill, such as {@code 50ms}. */
  String batchWait() default "0s";
}

package dev.onward;

/**
 * The answer to a publish.
 *
 * @param id the message's id
 * @param duplicate whether its idempotency key was already stored. Always false in a transaction,
 *     where a repeat is removed after the commit
 */
public record Published(String id, boolean duplicate) {}

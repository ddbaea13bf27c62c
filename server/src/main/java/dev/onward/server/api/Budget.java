package dev.onward.server.api;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that requests may hold together. The last quarter is kept for small ones, so that a
 * flood of large bodies does not shut out settlements and operators.
 */
final class Budget {
  private static final int SMALL = 64 << 10;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  Budget(long limit) {
    this.limit = limit;
  }

  /** The most that one holder can ever have. */
  long largest() {
    return limit - limit / 4;
  }

  long used() {
    return used.get();
  }

  /** Whether a new holder of this size would fit now. */
  boolean fits(long size) {
    return used.get() + size <= ceiling(size);
  }

  /** Counts memory that is already in use, whether it fits or not. */
  void add(long bytes) {
    used.addAndGet(bytes);
  }

  Share share() {
    return new Share();
  }

  private long ceiling(long size) {
    return size <= SMALL ? limit : largest();
  }

  /** One holder's part. Used by one thread at a time. */
  final class Share {
    private long size;

    /** Takes more, unless it does not fit. */
    boolean grow(long bytes) {
      if (used.addAndGet(bytes) > ceiling(size + bytes)) {
        used.addAndGet(-bytes);
        return false;
      }
      size += bytes;
      return true;
    }

    long size() {
      return size;
    }

    void release() {
      if (size > 0) {
        used.addAndGet(-size);
        size = 0;
      }
    }
  }
}

package dev.onward.simulation;

/** What can go wrong. Each run turns on some of these, so that no fault always masks another. */
enum Fault {
  COMMIT_REFUSED(4),
  COMMIT_UNANSWERED(6),
  CRASH_AT_COMMIT(1),
  FREEZE_AT_COMMIT(2),
  CRASH(30),
  SHUTDOWN(30),
  PAUSE(50),
  SKEW(50),
  FAILED_ATTEMPT(25),
  OUTAGE(40),
  SLOW_HANDLER(10),
  FREEZE_IN_HANDLER(5),
  CRASH_IN_HANDLER(2),
  HANDLER_TIMEOUT(8),
  FAILOVER(3),
  REFUSED_MESSAGE(6),
  REFUSED_ERROR_TEXT(30),
  REFUSED_ROUND(40),
  CALL_IN_TRANSACTION(50),
  EARLY_EXTENSION(50),
  OPERATOR(100);

  /** How often it strikes when it has the chance. */
  final int percent;

  Fault(int percent) {
    this.percent = percent;
  }
}

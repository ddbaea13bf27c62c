package dev.onward.bench.peers;

import java.time.Duration;

/** The five workloads that every system runs. */
enum Job {
  BULK("bulk", 1.5, 2),
  DRAIN("drain", 5, 2),
  LIVE("live", 2, 2),
  LATENCY("latency", 1, 1),
  FAN_OUT("fan-out", 5, 2);

  static final int MESSAGES = 100_000;
  static final Duration LIVE_TIME = Duration.ofSeconds(6);
  static final Duration LATENCY_TIME = Duration.ofSeconds(9);

  final String label;
  final double goalOnPostgresql;
  final double goalOnSqlite;

  Job(String label, double goalOnPostgresql, double goalOnSqlite) {
    this.label = label;
    this.goalOnPostgresql = goalOnPostgresql;
    this.goalOnSqlite = goalOnSqlite;
  }

  /** How many consumers get each message. */
  int copies() {
    return this == FAN_OUT ? 10 : 1;
  }

  /** Whether its consumers wait for messages, rather than start on a backlog. */
  boolean consumesAtOnce() {
    return this != BULK && this != DRAIN;
  }
}

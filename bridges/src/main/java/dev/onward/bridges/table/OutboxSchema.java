package dev.onward.bridges.table;

/**
 * The DDL of an outbox in a database other than Onward's.
 *
 * <p>Only {@code topic} is required of a writer. The database fills in {@code seq}, which gives the
 * order, and {@code uid}, which tells rows apart even when the numbers start again.
 */
public enum OutboxSchema {
  POSTGRESQL(
      """
      CREATE TABLE IF NOT EXISTS onward_outbox (
        seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        uid TEXT NOT NULL DEFAULT gen_random_uuid(),
        topic TEXT NOT NULL,
        body TEXT,
        body_bytes BYTEA,
        content_type TEXT, idempotency_key TEXT, ordering_key TEXT, headers TEXT,
        delay TEXT, deliver_at TEXT, ttl TEXT, reply_to TEXT
      ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
      """),
  /** MariaDB too. */
  MYSQL(
      """
      CREATE TABLE IF NOT EXISTS onward_outbox (
        seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
        uid CHAR(36) NOT NULL DEFAULT (UUID()),
        topic TEXT NOT NULL,
        body LONGTEXT,
        body_bytes LONGBLOB,
        content_type TEXT, idempotency_key TEXT, ordering_key TEXT, headers MEDIUMTEXT,
        delay TEXT, deliver_at TEXT, ttl TEXT, reply_to TEXT
      ) ENGINE = InnoDB CHARACTER SET utf8mb4;
      """),
  SQLITE(
      """
      CREATE TABLE IF NOT EXISTS onward_outbox (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL DEFAULT (hex(randomblob(16))),
        topic TEXT NOT NULL,
        body TEXT,
        body_bytes BLOB,
        content_type TEXT, idempotency_key TEXT, ordering_key TEXT, headers TEXT,
        delay TEXT, deliver_at TEXT, ttl TEXT, reply_to TEXT
      );
      """);

  private final String ddl;

  OutboxSchema(String ddl) {
    this.ddl = ddl;
  }

  /** The one statement that makes the table in the current schema, if it is missing. */
  public String ddl() {
    return ddl;
  }
}

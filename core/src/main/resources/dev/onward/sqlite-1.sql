-- Onward's schema for SQLite, version 1. Times are milliseconds since 1970.

CREATE TABLE onward_meta (
  version integer NOT NULL,
  secret text NOT NULL,
  lock_space integer NOT NULL,
  catalog_version integer NOT NULL DEFAULT 0,
  documents_version integer NOT NULL DEFAULT 0,
  pruned_to integer NOT NULL DEFAULT 0
);
INSERT INTO onward_meta (version, secret, lock_space)
VALUES (1, hex(randomblob(32)), 0);

-- What callers' transactions publish. Only topic is required. Leave seq and entry alone.
CREATE TABLE onward_outbox (
  seq integer PRIMARY KEY,
  topic text,
  body text,
  body_bytes blob,
  content_type text,
  idempotency_key text,
  ordering_key text,
  headers text,
  delay text,
  deliver_at text,
  ttl text,
  reply_to text,
  entry blob,
  created_at integer DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS integer)),
  CONSTRAINT onward_body_is_at_most_64_mib CHECK (
    length(CAST(body AS blob)) <= 67108864 AND length(CAST(body_bytes AS blob)) <= 67108864 AND length(CAST(headers AS blob)) <= 67108864)
);

CREATE TABLE onward_subscription (
  id integer PRIMARY KEY,
  name text UNIQUE,
  definition text,
  paused integer NOT NULL DEFAULT 0,
  catch_up integer,
  created_position integer NOT NULL DEFAULT 0,
  version integer NOT NULL
);
CREATE INDEX onward_subscription_version ON onward_subscription (version);
INSERT INTO onward_subscription (id, version) VALUES (0, 0);

CREATE TABLE onward_log (
  end_position integer PRIMARY KEY,
  start_position integer NOT NULL,
  stored_at integer NOT NULL,
  min_id integer NOT NULL,
  max_id integer NOT NULL,
  entries blob NOT NULL
);
CREATE INDEX onward_log_id ON onward_log (max_id);

CREATE TABLE onward_alias (
  id blob NOT NULL,
  position integer NOT NULL,
  digest integer,
  checked_at integer NOT NULL,
  PRIMARY KEY (id, position)
) WITHOUT ROWID;
CREATE INDEX onward_alias_age ON onward_alias (checked_at);

CREATE TABLE onward_backlog (
  subscription_id integer NOT NULL,
  end_position integer NOT NULL,
  start_position integer NOT NULL,
  total integer NOT NULL,
  stored_at integer NOT NULL,
  expires_at integer,
  size integer NOT NULL,
  bytes integer NOT NULL,
  positions blob NOT NULL,
  PRIMARY KEY (subscription_id, end_position)
) WITHOUT ROWID;
CREATE INDEX onward_backlog_chunk ON onward_backlog (start_position);
CREATE INDEX onward_backlog_expiry ON onward_backlog (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE onward_unrouted (
  end_position integer PRIMARY KEY,
  positions blob NOT NULL,
  unclaimed blob NOT NULL
);

CREATE TABLE onward_progress (
  subscription_id integer PRIMARY KEY,
  version integer NOT NULL,
  floor integer NOT NULL,
  saved_at integer NOT NULL,
  state blob NOT NULL
);
CREATE INDEX onward_progress_change ON onward_progress (saved_at);

CREATE TABLE onward_pending (
  subscription_id integer NOT NULL,
  position integer NOT NULL,
  due_at integer NOT NULL,
  ready_at integer,
  deadline_at integer,
  state text NOT NULL,
  message_id blob NOT NULL,
  ordering_key text,
  tries blob NOT NULL,
  entry blob NOT NULL,
  PRIMARY KEY (subscription_id, position)
);
CREATE INDEX onward_pending_ready ON onward_pending (subscription_id, ready_at, position) WHERE ready_at IS NOT NULL;
CREATE INDEX onward_pending_deadline ON onward_pending (subscription_id, deadline_at, position) WHERE deadline_at IS NOT NULL;
CREATE INDEX onward_pending_key ON onward_pending (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_pending_message ON onward_pending (message_id);

CREATE TABLE onward_history (
  bucket integer NOT NULL,
  subscription_id integer NOT NULL,
  version integer NOT NULL,
  records blob NOT NULL,
  PRIMARY KEY (bucket, subscription_id, version)
) WITHOUT ROWID;

CREATE TABLE onward_parked (
  id integer PRIMARY KEY AUTOINCREMENT,
  subscription_id integer NOT NULL,
  position integer NOT NULL,
  parked_at integer NOT NULL,
  cause_hash integer NOT NULL,
  reason text NOT NULL,
  message_id blob NOT NULL,
  topic text NOT NULL,
  ordering_key text,
  cause text NOT NULL,
  error text NOT NULL,
  tries blob NOT NULL,
  envelope blob NOT NULL,
  body blob NOT NULL
);
CREATE INDEX onward_parked_subscription ON onward_parked (subscription_id, id);
CREATE INDEX onward_parked_cause ON onward_parked (cause_hash, id);
CREATE INDEX onward_parked_key ON onward_parked (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_parked_message ON onward_parked (message_id);

CREATE TABLE onward_cause (
  subscription_id integer NOT NULL,
  reason text NOT NULL,
  cause text NOT NULL,
  size integer NOT NULL,
  first_at integer NOT NULL,
  last_at integer NOT NULL,
  PRIMARY KEY (subscription_id, reason, cause)
) WITHOUT ROWID;

CREATE TABLE onward_marker (
  subscription_id integer NOT NULL,
  position integer NOT NULL,
  outcome blob,
  PRIMARY KEY (subscription_id, position)
) WITHOUT ROWID;

CREATE TABLE onward_inbox (
  consumer text NOT NULL,
  message_id text NOT NULL,
  seen_at integer NOT NULL,
  PRIMARY KEY (consumer, message_id)
) WITHOUT ROWID;
CREATE INDEX onward_inbox_age ON onward_inbox (seen_at);

CREATE TABLE onward_group (
  id blob PRIMARY KEY,
  deadline_at integer NOT NULL,
  remaining integer NOT NULL,
  bytes integer NOT NULL,
  result blob NOT NULL
);
CREATE INDEX onward_group_deadline ON onward_group (deadline_at);

CREATE TABLE onward_part (
  group_id blob NOT NULL,
  message_id blob NOT NULL,
  place integer NOT NULL,
  result text,
  PRIMARY KEY (group_id, message_id)
);

CREATE TABLE onward_document (
  kind text NOT NULL,
  name text NOT NULL,
  document text NOT NULL,
  PRIMARY KEY (kind, name)
);

CREATE TABLE onward_action (
  id integer PRIMARY KEY AUTOINCREMENT,
  taken_at integer NOT NULL,
  actor text NOT NULL,
  action text NOT NULL,
  subject text NOT NULL,
  message_id blob,
  original blob
);
CREATE INDEX onward_action_message ON onward_action (message_id) WHERE message_id IS NOT NULL;

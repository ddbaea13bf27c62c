-- Onward's schema for PostgreSQL 14 or later, version 1. Times are milliseconds since 1970.

CREATE TABLE onward_meta (
  version integer NOT NULL,
  secret text NOT NULL,
  lock_space integer NOT NULL,
  catalog_version bigint NOT NULL DEFAULT 0,
  documents_version bigint NOT NULL DEFAULT 0,
  pruned_to bigint NOT NULL DEFAULT 0
);
INSERT INTO onward_meta (version, secret, lock_space)
VALUES (1, gen_random_uuid()::text || gen_random_uuid()::text, 1 + floor(random() * 2000000000));

-- What callers' transactions publish. Only topic is required. Leave tx, seq and entry alone.
CREATE TABLE onward_outbox (
  tx xid8 DEFAULT pg_current_xact_id(),
  seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  topic text,
  body text,
  body_bytes bytea,
  content_type text,
  idempotency_key text,
  ordering_key text,
  headers text,
  delay text,
  deliver_at text,
  ttl text,
  reply_to text,
  entry bytea,
  created_at bigint DEFAULT extract(epoch FROM statement_timestamp()) * 1000,
  CONSTRAINT onward_body_is_at_most_64_mib CHECK (
    octet_length(body) <= 67108864 AND octet_length(body_bytes) <= 67108864 AND octet_length(headers) <= 67108864)
) WITH (vacuum_truncate = false);

CREATE TABLE onward_subscription (
  id bigint PRIMARY KEY,
  name text COLLATE "C" UNIQUE,
  definition text,
  paused integer NOT NULL DEFAULT 0,
  catch_up bigint,
  created_position bigint NOT NULL DEFAULT 0,
  version bigint NOT NULL
);
CREATE INDEX onward_subscription_version ON onward_subscription (version);
INSERT INTO onward_subscription (id, version) VALUES (0, 0);

CREATE TABLE onward_log (
  end_position bigint PRIMARY KEY,
  start_position bigint NOT NULL,
  stored_at bigint NOT NULL,
  min_id bigint NOT NULL,
  max_id bigint NOT NULL,
  entries bytea NOT NULL
) WITH (toast_tuple_target = 8160, vacuum_truncate = false);
ALTER TABLE onward_log ALTER entries SET STORAGE EXTERNAL;
CREATE INDEX onward_log_id ON onward_log (max_id);

CREATE TABLE onward_alias (
  id bytea NOT NULL,
  position bigint NOT NULL,
  digest bigint,
  checked_at bigint NOT NULL,
  PRIMARY KEY (id, position)
);
CREATE INDEX onward_alias_age ON onward_alias (checked_at);

CREATE TABLE onward_backlog (
  subscription_id bigint NOT NULL,
  end_position bigint NOT NULL,
  start_position bigint NOT NULL,
  total bigint NOT NULL,
  stored_at bigint NOT NULL,
  expires_at bigint,
  size integer NOT NULL,
  bytes integer NOT NULL,
  positions bytea NOT NULL,
  PRIMARY KEY (subscription_id, end_position)
) WITH (vacuum_truncate = false);
CREATE INDEX onward_backlog_chunk ON onward_backlog (start_position);
CREATE INDEX onward_backlog_expiry ON onward_backlog (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE onward_unrouted (
  end_position bigint PRIMARY KEY,
  positions bytea NOT NULL,
  unclaimed bytea NOT NULL
);

CREATE TABLE onward_progress (
  subscription_id bigint NOT NULL,
  version bigint NOT NULL,
  floor bigint NOT NULL,
  saved_at bigint NOT NULL,
  state bytea NOT NULL,
  PRIMARY KEY (subscription_id, version)
) WITH (toast_tuple_target = 8160, vacuum_truncate = false);
CREATE INDEX onward_progress_change ON onward_progress (saved_at);

CREATE TABLE onward_pending (
  subscription_id bigint NOT NULL,
  position bigint NOT NULL,
  due_at bigint NOT NULL,
  ready_at bigint,
  deadline_at bigint,
  state text NOT NULL,
  message_id bytea NOT NULL,
  ordering_key text COLLATE "C",
  tries bytea NOT NULL,
  entry bytea NOT NULL,
  PRIMARY KEY (subscription_id, position)
) WITH (vacuum_truncate = false);
CREATE INDEX onward_pending_ready ON onward_pending (subscription_id, ready_at, position) WHERE ready_at IS NOT NULL;
CREATE INDEX onward_pending_deadline ON onward_pending (subscription_id, deadline_at, position) WHERE deadline_at IS NOT NULL;
CREATE INDEX onward_pending_key ON onward_pending (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_pending_message ON onward_pending (message_id);

CREATE TABLE onward_history (
  bucket bigint NOT NULL,
  subscription_id bigint NOT NULL,
  version bigint NOT NULL,
  records bytea NOT NULL,
  PRIMARY KEY (bucket, subscription_id, version)
) WITH (toast_tuple_target = 8160, vacuum_truncate = false);

CREATE TABLE onward_parked (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  subscription_id bigint NOT NULL,
  position bigint NOT NULL,
  parked_at bigint NOT NULL,
  cause_hash bigint NOT NULL,
  reason text NOT NULL,
  message_id bytea NOT NULL,
  topic text NOT NULL,
  ordering_key text COLLATE "C",
  cause text NOT NULL,
  error text NOT NULL,
  tries bytea NOT NULL,
  envelope bytea NOT NULL,
  body bytea NOT NULL
);
CREATE INDEX onward_parked_subscription ON onward_parked (subscription_id, id);
CREATE INDEX onward_parked_cause ON onward_parked (cause_hash, id);
CREATE INDEX onward_parked_key ON onward_parked (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_parked_message ON onward_parked (message_id);

CREATE TABLE onward_cause (
  subscription_id bigint NOT NULL,
  reason text NOT NULL,
  cause text NOT NULL,
  size bigint NOT NULL,
  first_at bigint NOT NULL,
  last_at bigint NOT NULL,
  PRIMARY KEY (subscription_id, reason, cause)
);

CREATE TABLE onward_marker (
  subscription_id bigint NOT NULL,
  position bigint NOT NULL,
  outcome bytea,
  PRIMARY KEY (subscription_id, position)
) WITH (vacuum_truncate = false);

CREATE TABLE onward_inbox (
  consumer text COLLATE "C" NOT NULL,
  message_id text COLLATE "C" NOT NULL,
  seen_at bigint NOT NULL,
  PRIMARY KEY (consumer, message_id)
);
CREATE INDEX onward_inbox_age ON onward_inbox (seen_at);

CREATE TABLE onward_group (
  id bytea PRIMARY KEY,
  deadline_at bigint NOT NULL,
  remaining integer NOT NULL,
  bytes bigint NOT NULL,
  result bytea NOT NULL
);
CREATE INDEX onward_group_deadline ON onward_group (deadline_at);

CREATE TABLE onward_part (
  group_id bytea NOT NULL,
  message_id bytea NOT NULL,
  place integer NOT NULL,
  result text,
  PRIMARY KEY (group_id, message_id)
);

CREATE TABLE onward_document (
  kind text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  document text NOT NULL,
  PRIMARY KEY (kind, name)
);

CREATE TABLE onward_action (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  taken_at bigint NOT NULL,
  actor text NOT NULL,
  action text NOT NULL,
  subject text NOT NULL,
  message_id bytea,
  original bytea
);
CREATE INDEX onward_action_message ON onward_action (message_id) WHERE message_id IS NOT NULL;

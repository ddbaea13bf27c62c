-- Migrates Onward's schema on PostgreSQL from version 1 to 2. Run it in one transaction. It rewrites no large table.

-- A node of version 1 reads the renamed columns in each engine write, so those fail, while its outbox inserts commit.
ALTER TABLE onward_meta RENAME catalog_version TO subscriptions_version;
ALTER TABLE onward_meta RENAME documents_version TO registry_version;

-- Logical replication needs a primary key. An identity is a random number that each write replaces: versions and
-- positions are reused after a failover or restore, and identities are not.
ALTER TABLE onward_meta DROP CONSTRAINT IF EXISTS onward_meta_pkey;
ALTER TABLE onward_meta
  ADD PRIMARY KEY (lock_space),
  ADD subscriptions_identity bigint NOT NULL DEFAULT 0,
  ADD registry_identity bigint NOT NULL DEFAULT 0;
ALTER TABLE onward_subscription ADD identity bigint NOT NULL DEFAULT 0;
ALTER TABLE onward_log ADD identity bigint NOT NULL DEFAULT 0;
ALTER TABLE onward_backlog ADD chunk_identity bigint NOT NULL DEFAULT 0;
UPDATE onward_subscription SET identity = floor(random() * 1099511627776) WHERE name IS NOT NULL;
UPDATE onward_meta SET version = 2, subscriptions_identity = (SELECT SUM(identity) FROM onward_subscription);

-- The version of a message that an operator's edit produced, and the subscription that it was for. An action is
-- superseded once another message can take the id of its message.
ALTER TABLE onward_action ADD subscription_id bigint, ADD edited bytea, ADD superseded integer NOT NULL DEFAULT 0;

-- A command is a cancel, settlement or group that commits with a caller's transaction. Leave these columns alone.
-- The default of tx makes every transaction that publishes wait for a synced commit.
ALTER TABLE onward_outbox
  ADD command bytea,
  ADD command_message_id bytea,
  ALTER tx SET DEFAULT CASE
    WHEN current_setting('synchronous_commit') NOT IN ('off', 'local') THEN pg_current_xact_id()
    WHEN set_config('synchronous_commit', 'on', true) = 'on' THEN pg_current_xact_id() END;
CREATE INDEX onward_outbox_command ON onward_outbox (command_message_id) WHERE command_message_id IS NOT NULL;

-- A node tells its store from another by this comment, which any role can read.
DO $$ BEGIN EXECUTE format('COMMENT ON TABLE onward_outbox IS %L', 'Onward store ' || gen_random_uuid()); END $$;

CREATE TABLE onward_producer_batch (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  producer text COLLATE "C" NOT NULL,
  published_at bigint NOT NULL,
  renewed_at bigint NOT NULL,
  message_ids bytea NOT NULL
) WITH (vacuum_truncate = false);
ALTER TABLE onward_producer_batch ALTER message_ids SET STORAGE EXTERNAL;
CREATE INDEX onward_producer_batch_producer ON onward_producer_batch (producer, published_at);
CREATE INDEX onward_producer_batch_age ON onward_producer_batch (renewed_at);

CREATE TABLE onward_checkpoint (
  producer text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (producer, name)
);

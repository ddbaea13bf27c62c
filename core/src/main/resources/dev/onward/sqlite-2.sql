-- Migrates Onward's schema on SQLite from version 1 to 2. Run it in one transaction. It rewrites no large table.

-- A node of version 1 reads the renamed columns in each engine write, so those fail, while its outbox inserts commit.
ALTER TABLE onward_meta RENAME catalog_version TO subscriptions_version;
ALTER TABLE onward_meta RENAME documents_version TO registry_version;

-- An identity is a random number that each write replaces: versions and positions are reused after a restore, and
-- identities are not.
ALTER TABLE onward_meta ADD subscriptions_identity integer NOT NULL DEFAULT 0;
ALTER TABLE onward_meta ADD registry_identity integer NOT NULL DEFAULT 0;
ALTER TABLE onward_subscription ADD identity integer NOT NULL DEFAULT 0;
ALTER TABLE onward_log ADD identity integer NOT NULL DEFAULT 0;
ALTER TABLE onward_backlog ADD chunk_identity integer NOT NULL DEFAULT 0;
UPDATE onward_subscription SET identity = random() & 1099511627775 WHERE name IS NOT NULL;
UPDATE onward_meta SET version = 2, subscriptions_identity = (SELECT SUM(identity) FROM onward_subscription);

-- The version of a message that an operator's edit produced, and the subscription that it was for. An action is
-- superseded once another message can take the id of its message.
ALTER TABLE onward_action ADD subscription_id integer;
ALTER TABLE onward_action ADD edited blob;
ALTER TABLE onward_action ADD superseded integer NOT NULL DEFAULT 0;

-- A command is a cancel, settlement or group that commits with a caller's transaction. Leave these columns alone.
ALTER TABLE onward_outbox ADD command blob;
ALTER TABLE onward_outbox ADD command_message_id blob;
CREATE INDEX onward_outbox_command ON onward_outbox (command_message_id) WHERE command_message_id IS NOT NULL;

CREATE TABLE onward_producer_batch (
  id integer PRIMARY KEY,
  producer text NOT NULL,
  published_at integer NOT NULL,
  renewed_at integer NOT NULL,
  message_ids blob NOT NULL
);
CREATE INDEX onward_producer_batch_producer ON onward_producer_batch (producer, published_at);
CREATE INDEX onward_producer_batch_age ON onward_producer_batch (renewed_at);

CREATE TABLE onward_checkpoint (
  producer text NOT NULL,
  name text NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (producer, name)
) WITHOUT ROWID;

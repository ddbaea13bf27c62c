PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE effect (body text);
INSERT INTO effect VALUES('delivered');
INSERT INTO effect VALUES('awaiting');
INSERT INTO effect VALUES('committed but not settled');
CREATE TABLE onward_meta (
  version integer NOT NULL,
  secret text NOT NULL,
  lock_space integer NOT NULL,
  catalog_version integer NOT NULL DEFAULT 0,
  documents_version integer NOT NULL DEFAULT 0,
  pruned_to integer NOT NULL DEFAULT 0
);
INSERT INTO onward_meta VALUES(1,'A841CECD5AD3D795348509150A59541C78DA9698A90BFFAB8748A4E2F275C5FA',0,1,2,0);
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
INSERT INTO onward_outbox VALUES(1,'order.placed',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,X'1601b8dac5b4007001a73afa29b414374080d0adac9b6e186f726465722e706c616365641a696e20746865206f7574626f7832746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468',1799080276068);
CREATE TABLE onward_subscription (
  id integer PRIMARY KEY,
  name text UNIQUE,
  definition text,
  paused integer NOT NULL DEFAULT 0,
  catch_up integer,
  created_position integer NOT NULL DEFAULT 0,
  version integer NOT NULL
);
INSERT INTO onward_subscription VALUES(0,NULL,NULL,0,NULL,0,0);
INSERT INTO onward_subscription VALUES(1,'billing','{"name":"billing","topics":["order.placed"],"filter":{},"from":"unrouted","target":{"type":"java"},"timeout":"30s","ackTimeout":"1h","retry":{"backoff":"fixed","initial":"1m","max":"1m","jitter":0.0,"maxAttempts":80,"onExhausted":"park"},"parkOn":[400,410,413,415,422],"ttl":null,"ordered":true,"parkedHoldsKey":true,"concurrency":64,"rate":null,"breaker":true}',0,NULL,0,1);
CREATE TABLE onward_log (
  end_position integer PRIMARY KEY,
  start_position integer NOT NULL,
  stored_at integer NOT NULL,
  min_id integer NOT NULL,
  max_id integer NOT NULL,
  entries blob NOT NULL
);
INSERT INTO onward_log VALUES(1,0,1893456000000,124089532416028672,124089532416028672,X'1601b8dac5b4007000a4428b7b2240973080d0adac9b6e186f726465722e706c616365640e64726f7070656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES(2,1,1893456000000,124089532416028673,124089532416028673,X'3601b8dac5b4007001be24e8bbbecc955780d0adac9b6ec0cf2400186f726465722e706c616365641263616e63656c6c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES(8,2,1893456000000,124089532416028674,124089532416028678,X'1624adc75a42f38935bd0c0871362ecde180d0adac9b6e186f726465722e706c616365641264656c69766572656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680801b8dac5b40070029c7061a43b90b24200107265747279696e6702610001b8dac5b40070039c6ed53634406d6e001c626568696e6420697473206b65790801b8dac5b4007004b0d342ffe40540a000106177616974696e67010001b8dac5b4007005b8267b1b35cd8f29000c7061726b65642001b8dac5b4007006a179eec3c489e15d00c0cf2400127363686564756c6564');
INSERT INTO onward_log VALUES(9,8,1893456000000,124089532416028679,124089532416028679,X'1601b8dac5b4007007b2d0d7239d1859e580d0adac9b6e186f726465722e706c6163656432636f6d6d697474656420627574206e6f7420736574746c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES(10,9,1893456000000,124089532416028672,124089532416028672,X'1601b8dac5b4007000aff2118402ff079080d0adac9b6e186f726465722e706c616365640e72756e6e696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES(11,10,1893456000000,124089532416028672,124089532416028672,X'1601b8dac5b4007000acd19be29ee06a6280d0adac9b6e186f726465722e706c616365641c696e20746865206261636b6c6f6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
CREATE TABLE onward_alias (
  id blob NOT NULL,
  position integer NOT NULL,
  digest integer,
  checked_at integer NOT NULL,
  PRIMARY KEY (id, position)
) WITHOUT ROWID;
INSERT INTO onward_alias VALUES(X'24adc75a42f38935bd0c0871362ecde1',2,3980626897892343777,1893456000000);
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
INSERT INTO onward_backlog VALUES(1,1,0,1,1893456000000,NULL,1,188,X'01');
INSERT INTO onward_backlog VALUES(1,2,1,2,1893456000000,NULL,1,190,X'01');
INSERT INTO onward_backlog VALUES(1,8,2,8,1893456000000,NULL,6,1140,X'3f');
INSERT INTO onward_backlog VALUES(1,9,8,9,1893456000000,NULL,1,206,X'01');
INSERT INTO onward_backlog VALUES(1,10,9,10,1893456000000,NULL,1,188,X'01');
INSERT INTO onward_backlog VALUES(1,11,10,11,1893456000000,NULL,1,195,X'01');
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
INSERT INTO onward_progress VALUES(1,9,8,1893456000000,X'12141406106465636c696e6564c0f9b4ac9b6e808ae5af9b6e00000202040202020202020080d0adac9b6e0000000004e6d8bbac96b4e3f5be010200800480d0adac9b6e0c0200000000ceaddde4e1bb8dac97010200800880d0adac9b6e020200000000');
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
INSERT INTO onward_pending VALUES(1,7,1893456300000,1893456300000,NULL,'SCHEDULED',X'01b8dac5b4007006a179eec3c489e15d',NULL,X'000000000000',X'3601b8dac5b4007006a179eec3c489e15d80d0adac9b6ec0cf2400186f726465722e706c61636564127363686564756c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_pending VALUES(1,3,1893456060000,1893456060000,NULL,'RETRYING',X'01b8dac5b40070029c7061a43b90b242','a',X'02020000000280d0adac9b6e0002000e6e6f7420796574',X'1e01b8dac5b40070029c7061a43b90b24280d0adac9b6e186f726465722e706c61636564107265747279696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680261');
INSERT INTO onward_pending VALUES(1,4,1893456000000,NULL,NULL,'WAITING',X'01b8dac5b40070039c6ed53634406d6e','a',X'000000000000',X'1e01b8dac5b40070039c6ed53634406d6e80d0adac9b6e186f726465722e706c616365641c626568696e6420697473206b657932746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680261');
INSERT INTO onward_pending VALUES(1,5,1893459600000,NULL,1893459600000,'AWAITING',X'01b8dac5b4007004b0d342ffe40540a0',NULL,X'02000000000280d0adac9b6e00080001',X'1601b8dac5b4007004b0d342ffe40540a080d0adac9b6e186f726465722e706c61636564106177616974696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
CREATE TABLE onward_history (
  bucket integer NOT NULL,
  subscription_id integer NOT NULL,
  version integer NOT NULL,
  records blob NOT NULL,
  PRIMARY KEY (bucket, subscription_id, version)
) WITHOUT ROWID;
INSERT INTO onward_history VALUES(0,1,2,X'80d0adac9b6e000e0200000600106465636c696e6564');
INSERT INTO onward_history VALUES(0,1,4,X'80d0adac9b6e021000');
INSERT INTO onward_history VALUES(0,1,6,X'80d0adac9b6e040a020000000001');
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
INSERT INTO onward_parked VALUES(2,1,6,1893456000000,568196142,'REJECTED',X'01b8dac5b4007005b8267b1b35cd8f29','order.placed',NULL,'declined','declined',X'02020000000280d0adac9b6e000600106465636c696e6564',X'1601b8dac5b4007005b8267b1b35cd8f2980d0adac9b6e186f726465722e706c616365640032746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468',X'7061726b6564');
CREATE TABLE onward_cause (
  subscription_id integer NOT NULL,
  reason text NOT NULL,
  cause text NOT NULL,
  size integer NOT NULL,
  first_at integer NOT NULL,
  last_at integer NOT NULL,
  PRIMARY KEY (subscription_id, reason, cause)
) WITHOUT ROWID;
INSERT INTO onward_cause VALUES(1,'REJECTED','declined',1,1893456000000,1893456000000);
CREATE TABLE onward_marker (
  subscription_id integer NOT NULL,
  position integer NOT NULL,
  outcome blob,
  PRIMARY KEY (subscription_id, position)
) WITHOUT ROWID;
INSERT INTO onward_marker VALUES(1,8,NULL);
CREATE TABLE onward_inbox (
  consumer text NOT NULL,
  message_id text NOT NULL,
  seen_at integer NOT NULL,
  PRIMARY KEY (consumer, message_id)
) WITHOUT ROWID;
CREATE TABLE onward_group (
  id blob PRIMARY KEY,
  deadline_at integer NOT NULL,
  remaining integer NOT NULL,
  bytes integer NOT NULL,
  result blob NOT NULL
);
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
INSERT INTO onward_document VALUES('notes','one','{"kept":true}');
CREATE TABLE onward_action (
  id integer PRIMARY KEY AUTOINCREMENT,
  taken_at integer NOT NULL,
  actor text NOT NULL,
  action text NOT NULL,
  subject text NOT NULL,
  message_id blob,
  original blob
);
INSERT INTO onward_action VALUES(1,1893456000000,'application','subscription.create','billing',NULL,NULL);
INSERT INTO onward_action VALUES(2,1893456000000,'application','parked.discardAll','{}',NULL,NULL);
INSERT INTO onward_action VALUES(3,1893456000000,'application','message.cancel','01b8dac5-b400-7001-be24-e8bbbecc9557, 1 deliveries',X'01b8dac5b4007001be24e8bbbecc9557',NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('onward_action',3);
INSERT INTO sqlite_sequence VALUES('onward_parked',2);
CREATE INDEX onward_subscription_version ON onward_subscription (version);
CREATE INDEX onward_log_id ON onward_log (max_id);
CREATE INDEX onward_alias_age ON onward_alias (checked_at);
CREATE INDEX onward_backlog_chunk ON onward_backlog (start_position);
CREATE INDEX onward_backlog_expiry ON onward_backlog (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX onward_progress_change ON onward_progress (saved_at);
CREATE INDEX onward_pending_ready ON onward_pending (subscription_id, ready_at, position) WHERE ready_at IS NOT NULL;
CREATE INDEX onward_pending_deadline ON onward_pending (subscription_id, deadline_at, position) WHERE deadline_at IS NOT NULL;
CREATE INDEX onward_pending_key ON onward_pending (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_pending_message ON onward_pending (message_id);
CREATE INDEX onward_parked_subscription ON onward_parked (subscription_id, id);
CREATE INDEX onward_parked_cause ON onward_parked (cause_hash, id);
CREATE INDEX onward_parked_key ON onward_parked (subscription_id, ordering_key, position) WHERE ordering_key IS NOT NULL;
CREATE INDEX onward_parked_message ON onward_parked (message_id);
CREATE INDEX onward_inbox_age ON onward_inbox (seen_at);
CREATE INDEX onward_group_deadline ON onward_group (deadline_at);
CREATE INDEX onward_action_message ON onward_action (message_id) WHERE message_id IS NOT NULL;
COMMIT;

CREATE TABLE effect (
    body text
);
CREATE TABLE onward_action (
    id bigint NOT NULL,
    taken_at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    message_id bytea,
    original bytea
);
ALTER TABLE onward_action ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onward_action_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onward_alias (
    id bytea NOT NULL,
    "position" bigint NOT NULL,
    digest bigint,
    checked_at bigint NOT NULL
);
CREATE TABLE onward_backlog (
    subscription_id bigint NOT NULL,
    end_position bigint NOT NULL,
    start_position bigint NOT NULL,
    total bigint NOT NULL,
    stored_at bigint NOT NULL,
    expires_at bigint,
    size integer NOT NULL,
    bytes integer NOT NULL,
    positions bytea NOT NULL
)
WITH (vacuum_truncate='false');
CREATE TABLE onward_cause (
    subscription_id bigint NOT NULL,
    reason text NOT NULL,
    cause text NOT NULL,
    size bigint NOT NULL,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL
);
CREATE TABLE onward_document (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    document text NOT NULL
);
CREATE TABLE onward_group (
    id bytea NOT NULL,
    deadline_at bigint NOT NULL,
    remaining integer NOT NULL,
    bytes bigint NOT NULL,
    result bytea NOT NULL
);
CREATE TABLE onward_history (
    bucket bigint NOT NULL,
    subscription_id bigint NOT NULL,
    version bigint NOT NULL,
    records bytea NOT NULL
)
WITH (toast_tuple_target='8160', vacuum_truncate='false');
CREATE TABLE onward_inbox (
    consumer text NOT NULL COLLATE pg_catalog."C",
    message_id text NOT NULL COLLATE pg_catalog."C",
    seen_at bigint NOT NULL
);
CREATE TABLE onward_log (
    end_position bigint NOT NULL,
    start_position bigint NOT NULL,
    stored_at bigint NOT NULL,
    min_id bigint NOT NULL,
    max_id bigint NOT NULL,
    entries bytea NOT NULL
)
WITH (toast_tuple_target='8160', vacuum_truncate='false');
ALTER TABLE ONLY onward_log ALTER COLUMN entries SET STORAGE EXTERNAL;
CREATE TABLE onward_marker (
    subscription_id bigint NOT NULL,
    "position" bigint NOT NULL,
    outcome bytea
)
WITH (vacuum_truncate='false');
CREATE TABLE onward_meta (
    version integer NOT NULL,
    secret text NOT NULL,
    lock_space integer NOT NULL,
    catalog_version bigint DEFAULT 0 NOT NULL,
    documents_version bigint DEFAULT 0 NOT NULL,
    pruned_to bigint DEFAULT 0 NOT NULL
);
CREATE TABLE onward_outbox (
    tx xid8 DEFAULT pg_current_xact_id(),
    seq bigint NOT NULL,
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
    created_at bigint DEFAULT (EXTRACT(epoch FROM statement_timestamp()) * (1000)::numeric),
    CONSTRAINT onward_body_is_at_most_64_mib CHECK (((octet_length(body) <= 67108864) AND (octet_length(body_bytes) <= 67108864) AND (octet_length(headers) <= 67108864)))
)
WITH (vacuum_truncate='false');
ALTER TABLE onward_outbox ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onward_outbox_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onward_parked (
    id bigint NOT NULL,
    subscription_id bigint NOT NULL,
    "position" bigint NOT NULL,
    parked_at bigint NOT NULL,
    cause_hash bigint NOT NULL,
    reason text NOT NULL,
    message_id bytea NOT NULL,
    topic text NOT NULL,
    ordering_key text COLLATE pg_catalog."C",
    cause text NOT NULL,
    error text NOT NULL,
    tries bytea NOT NULL,
    envelope bytea NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE onward_parked ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onward_parked_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onward_part (
    group_id bytea NOT NULL,
    message_id bytea NOT NULL,
    place integer NOT NULL,
    result text
);
CREATE TABLE onward_pending (
    subscription_id bigint NOT NULL,
    "position" bigint NOT NULL,
    due_at bigint NOT NULL,
    ready_at bigint,
    deadline_at bigint,
    state text NOT NULL,
    message_id bytea NOT NULL,
    ordering_key text COLLATE pg_catalog."C",
    tries bytea NOT NULL,
    entry bytea NOT NULL
)
WITH (vacuum_truncate='false');
CREATE TABLE onward_progress (
    subscription_id bigint NOT NULL,
    version bigint NOT NULL,
    floor bigint NOT NULL,
    saved_at bigint NOT NULL,
    state bytea NOT NULL
)
WITH (toast_tuple_target='8160', vacuum_truncate='false');
CREATE TABLE onward_subscription (
    id bigint NOT NULL,
    name text COLLATE pg_catalog."C",
    definition text,
    paused integer DEFAULT 0 NOT NULL,
    catch_up bigint,
    created_position bigint DEFAULT 0 NOT NULL,
    version bigint NOT NULL
);
CREATE TABLE onward_unrouted (
    end_position bigint NOT NULL,
    positions bytea NOT NULL,
    unclaimed bytea NOT NULL
);
INSERT INTO effect VALUES ('delivered');
INSERT INTO effect VALUES ('awaiting');
INSERT INTO effect VALUES ('committed but not settled');
INSERT INTO onward_action OVERRIDING SYSTEM VALUE VALUES (1, 1893456000000, 'application', 'subscription.create', 'billing', NULL, NULL);
INSERT INTO onward_action OVERRIDING SYSTEM VALUE VALUES (2, 1893456000000, 'application', 'parked.discardAll', '{}', NULL, NULL);
INSERT INTO onward_action OVERRIDING SYSTEM VALUE VALUES (3, 1893456000000, 'application', 'message.cancel', '01b8dac5-b400-7001-be24-e8bbbecc9557, 1 deliveries', '\x01b8dac5b4007001be24e8bbbecc9557', NULL);
INSERT INTO onward_alias VALUES ('\x24adc75a42f38935bd0c0871362ecde1', 2, 3980626897892343777, 1893456000000);
INSERT INTO onward_backlog VALUES (1, 1, 0, 1, 1893456000000, NULL, 1, 188, '\x01');
INSERT INTO onward_backlog VALUES (1, 2, 1, 2, 1893456000000, NULL, 1, 190, '\x01');
INSERT INTO onward_backlog VALUES (1, 8, 2, 8, 1893456000000, NULL, 6, 1140, '\x3f');
INSERT INTO onward_backlog VALUES (1, 9, 8, 9, 1893456000000, NULL, 1, 206, '\x01');
INSERT INTO onward_backlog VALUES (1, 10, 9, 10, 1893456000000, NULL, 1, 188, '\x01');
INSERT INTO onward_backlog VALUES (1, 11, 10, 11, 1893456000000, NULL, 1, 195, '\x01');
INSERT INTO onward_cause VALUES (1, 'REJECTED', 'declined', 1, 1893456000000, 1893456000000);
INSERT INTO onward_document VALUES ('notes', 'one', '{"kept":true}');
INSERT INTO onward_history VALUES (0, 1, 2, '\x80d0adac9b6e000e0200000600106465636c696e6564');
INSERT INTO onward_history VALUES (0, 1, 4, '\x80d0adac9b6e021000');
INSERT INTO onward_history VALUES (0, 1, 6, '\x80d0adac9b6e040a020000000001');
INSERT INTO onward_log VALUES (1, 0, 1893456000000, 124089532416028672, 124089532416028672, '\x1601b8dac5b4007000a4428b7b2240973080d0adac9b6e186f726465722e706c616365640e64726f7070656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES (2, 1, 1893456000000, 124089532416028673, 124089532416028673, '\x3601b8dac5b4007001be24e8bbbecc955780d0adac9b6ec0cf2400186f726465722e706c616365641263616e63656c6c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES (8, 2, 1893456000000, 124089532416028674, 124089532416028678, '\x1624adc75a42f38935bd0c0871362ecde180d0adac9b6e186f726465722e706c616365641264656c69766572656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680801b8dac5b40070029c7061a43b90b24200107265747279696e6702610001b8dac5b40070039c6ed53634406d6e001c626568696e6420697473206b65790801b8dac5b4007004b0d342ffe40540a000106177616974696e67010001b8dac5b4007005b8267b1b35cd8f29000c7061726b65642001b8dac5b4007006a179eec3c489e15d00c0cf2400127363686564756c6564');
INSERT INTO onward_log VALUES (9, 8, 1893456000000, 124089532416028679, 124089532416028679, '\x1601b8dac5b4007007b2d0d7239d1859e580d0adac9b6e186f726465722e706c6163656432636f6d6d697474656420627574206e6f7420736574746c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES (10, 9, 1893456000000, 124089532416028672, 124089532416028672, '\x1601b8dac5b4007000aff2118402ff079080d0adac9b6e186f726465722e706c616365640e72756e6e696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_log VALUES (11, 10, 1893456000000, 124089532416028672, 124089532416028672, '\x1601b8dac5b4007000acd19be29ee06a6280d0adac9b6e186f726465722e706c616365641c696e20746865206261636b6c6f6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_marker VALUES (1, 8, NULL);
INSERT INTO onward_meta VALUES (1, '1b39466b-4071-4b1e-9283-3379c58ab4c62c82c109-5ed0-4be2-9af3-8545815577d7', 1984349538, 1, 2, 0);
INSERT INTO onward_outbox OVERRIDING SYSTEM VALUE VALUES ('746', 1, 'order.placed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x1601b8dac5b4007001a73afa29b414374080d0adac9b6e186f726465722e706c616365641a696e20746865206f7574626f7832746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468', 1799080276847);
INSERT INTO onward_parked OVERRIDING SYSTEM VALUE VALUES (2, 1, 6, 1893456000000, 568196142, 'REJECTED', '\x01b8dac5b4007005b8267b1b35cd8f29', 'order.placed', NULL, 'declined', 'declined', '\x02020000000280d0adac9b6e000600106465636c696e6564', '\x1601b8dac5b4007005b8267b1b35cd8f2980d0adac9b6e186f726465722e706c616365640032746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468', '\x7061726b6564');
INSERT INTO onward_pending VALUES (1, 7, 1893456300000, 1893456300000, NULL, 'SCHEDULED', '\x01b8dac5b4007006a179eec3c489e15d', NULL, '\x000000000000', '\x3601b8dac5b4007006a179eec3c489e15d80d0adac9b6ec0cf2400186f726465722e706c61636564127363686564756c656432746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_pending VALUES (1, 4, 1893456000000, NULL, NULL, 'WAITING', '\x01b8dac5b40070039c6ed53634406d6e', 'a', '\x000000000000', '\x1e01b8dac5b40070039c6ed53634406d6e80d0adac9b6e186f726465722e706c616365641c626568696e6420697473206b657932746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680261');
INSERT INTO onward_pending VALUES (1, 5, 1893459600000, NULL, 1893459600000, 'AWAITING', '\x01b8dac5b4007004b0d342ffe40540a0', NULL, '\x02000000000280d0adac9b6e00080001', '\x1601b8dac5b4007004b0d342ffe40540a080d0adac9b6e186f726465722e706c61636564106177616974696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f727468');
INSERT INTO onward_pending VALUES (1, 3, 1893456060000, 1893456060000, NULL, 'RETRYING', '\x01b8dac5b40070029c7061a43b90b242', 'a', '\x02020000000280d0adac9b6e0002000e6e6f7420796574', '\x1e01b8dac5b40070029c7061a43b90b24280d0adac9b6e186f726465722e706c61636564107265747279696e6732746578742f706c61696e3b20636861727365743d7574662d38020873686f700a6e6f7274680261');
INSERT INTO onward_progress VALUES (1, 9, 8, 1893456000000, '\x12141406106465636c696e6564c0f9b4ac9b6e808ae5af9b6e00000202040202020202020080d0adac9b6e0000000004e6d8bbac96b4e3f5be010200800480d0adac9b6e0c0200000000ceaddde4e1bb8dac97010200800880d0adac9b6e020200000000');
INSERT INTO onward_subscription VALUES (0, NULL, NULL, 0, NULL, 0, 0);
INSERT INTO onward_subscription VALUES (1, 'billing', '{"name":"billing","topics":["order.placed"],"filter":{},"from":"unrouted","target":{"type":"java"},"timeout":"30s","ackTimeout":"1h","retry":{"backoff":"fixed","initial":"1m","max":"1m","jitter":0.0,"maxAttempts":80,"onExhausted":"park"},"parkOn":[400,410,413,415,422],"ttl":null,"ordered":true,"parkedHoldsKey":true,"concurrency":64,"rate":null,"breaker":true}', 0, NULL, 0, 1);
SELECT pg_catalog.setval('onward_action_id_seq', 3, true);
SELECT pg_catalog.setval('onward_outbox_seq_seq', 1, true);
SELECT pg_catalog.setval('onward_parked_id_seq', 2, true);
ALTER TABLE ONLY onward_action
    ADD CONSTRAINT onward_action_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onward_alias
    ADD CONSTRAINT onward_alias_pkey PRIMARY KEY (id, "position");
ALTER TABLE ONLY onward_backlog
    ADD CONSTRAINT onward_backlog_pkey PRIMARY KEY (subscription_id, end_position);
ALTER TABLE ONLY onward_cause
    ADD CONSTRAINT onward_cause_pkey PRIMARY KEY (subscription_id, reason, cause);
ALTER TABLE ONLY onward_document
    ADD CONSTRAINT onward_document_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY onward_group
    ADD CONSTRAINT onward_group_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onward_history
    ADD CONSTRAINT onward_history_pkey PRIMARY KEY (bucket, subscription_id, version);
ALTER TABLE ONLY onward_inbox
    ADD CONSTRAINT onward_inbox_pkey PRIMARY KEY (consumer, message_id);
ALTER TABLE ONLY onward_log
    ADD CONSTRAINT onward_log_pkey PRIMARY KEY (end_position);
ALTER TABLE ONLY onward_marker
    ADD CONSTRAINT onward_marker_pkey PRIMARY KEY (subscription_id, "position");
ALTER TABLE ONLY onward_outbox
    ADD CONSTRAINT onward_outbox_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY onward_parked
    ADD CONSTRAINT onward_parked_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onward_part
    ADD CONSTRAINT onward_part_pkey PRIMARY KEY (group_id, message_id);
ALTER TABLE ONLY onward_pending
    ADD CONSTRAINT onward_pending_pkey PRIMARY KEY (subscription_id, "position");
ALTER TABLE ONLY onward_progress
    ADD CONSTRAINT onward_progress_pkey PRIMARY KEY (subscription_id, version);
ALTER TABLE ONLY onward_subscription
    ADD CONSTRAINT onward_subscription_name_key UNIQUE (name);
ALTER TABLE ONLY onward_subscription
    ADD CONSTRAINT onward_subscription_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onward_unrouted
    ADD CONSTRAINT onward_unrouted_pkey PRIMARY KEY (end_position);
CREATE INDEX onward_action_message ON onward_action USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX onward_alias_age ON onward_alias USING btree (checked_at);
CREATE INDEX onward_backlog_chunk ON onward_backlog USING btree (start_position);
CREATE INDEX onward_backlog_expiry ON onward_backlog USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX onward_group_deadline ON onward_group USING btree (deadline_at);
CREATE INDEX onward_inbox_age ON onward_inbox USING btree (seen_at);
CREATE INDEX onward_log_id ON onward_log USING btree (max_id);
CREATE INDEX onward_parked_cause ON onward_parked USING btree (cause_hash, id);
CREATE INDEX onward_parked_key ON onward_parked USING btree (subscription_id, ordering_key, "position") WHERE (ordering_key IS NOT NULL);
CREATE INDEX onward_parked_message ON onward_parked USING btree (message_id);
CREATE INDEX onward_parked_subscription ON onward_parked USING btree (subscription_id, id);
CREATE INDEX onward_pending_deadline ON onward_pending USING btree (subscription_id, deadline_at, "position") WHERE (deadline_at IS NOT NULL);
CREATE INDEX onward_pending_key ON onward_pending USING btree (subscription_id, ordering_key, "position") WHERE (ordering_key IS NOT NULL);
CREATE INDEX onward_pending_message ON onward_pending USING btree (message_id);
CREATE INDEX onward_pending_ready ON onward_pending USING btree (subscription_id, ready_at, "position") WHERE (ready_at IS NOT NULL);
CREATE INDEX onward_progress_change ON onward_progress USING btree (saved_at);
CREATE INDEX onward_subscription_version ON onward_subscription USING btree (version);

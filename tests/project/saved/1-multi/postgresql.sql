CREATE SCHEMA regild_0f32a23256564637;
CREATE TABLE regild_0f32a23256564637.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE regild_0f32a23256564637.invitations (
    token_hash text NOT NULL,
    reviewer text NOT NULL,
    created double precision NOT NULL,
    revoked double precision
);
CREATE TABLE regild_0f32a23256564637.items (
    "row" integer NOT NULL,
    id text NOT NULL,
    size integer NOT NULL,
    label text,
    votes text,
    text_key bigint NOT NULL,
    replaces integer,
    purged boolean NOT NULL,
    page text,
    tokens text,
    text text NOT NULL
);
CREATE TABLE regild_0f32a23256564637.leases (
    "row" integer NOT NULL,
    "position" integer NOT NULL,
    reviewer text NOT NULL,
    mode text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE regild_0f32a23256564637.log (
    seq integer NOT NULL,
    action integer NOT NULL,
    kind text NOT NULL,
    "time" double precision NOT NULL,
    reviewer text NOT NULL,
    "row" integer,
    positions text,
    label text,
    mode text,
    method text,
    score double precision,
    note text,
    difficult boolean NOT NULL,
    detail text,
    key text
);
CREATE TABLE regild_0f32a23256564637.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE regild_0f32a23256564637.sources (
    number integer NOT NULL,
    name text NOT NULL,
    format text NOT NULL,
    digest text NOT NULL,
    layout text NOT NULL,
    path text,
    copy text,
    rows bytea NOT NULL
);
INSERT INTO regild_0f32a23256564637.alembic_version VALUES ('0001');
INSERT INTO regild_0f32a23256564637.items VALUES (0, 'd0', 1, '[]', NULL, -1033872110028884730, NULL, false, NULL, NULL, 'said coach league new match striker week referee after');
INSERT INTO regild_0f32a23256564637.items VALUES (1, 'd1', 1, '["money"]', NULL, 2641123585205026834, NULL, false, NULL, NULL, 'investor report a interest bank loan bond said new');
INSERT INTO regild_0f32a23256564637.items VALUES (2, 'd2', 1, '["science","news"]', NULL, -1221690914016124461, NULL, false, NULL, NULL, 'orbit big molecule again enzyme quantum old small telescope');
INSERT INTO regild_0f32a23256564637.items VALUES (3, 'd3', 1, '[]', NULL, 5580746211220515730, NULL, false, NULL, NULL, 'report a said stadium league cup goal people penalty');
INSERT INTO regild_0f32a23256564637.items VALUES (4, 'd4', 1, '["money"]', NULL, -4468667901822163167, NULL, false, NULL, NULL, 'bond people after loan interest report bank week investor');
INSERT INTO regild_0f32a23256564637.items VALUES (5, 'd5', 1, '["science","news"]', NULL, 3680779254785473057, NULL, false, NULL, NULL, 'fossil theory week genome before the particle laboratory big');
INSERT INTO regild_0f32a23256564637.items VALUES (6, 'd6', 1, '[]', NULL, 1459774261117750056, NULL, false, NULL, NULL, 'big again cup stadium striker week referee goal after');
INSERT INTO regild_0f32a23256564637.items VALUES (7, 'd7', 1, '["money"]', NULL, 4507723035800887649, NULL, false, NULL, NULL, 'a shares inflation yesterday market loan before small bank');
INSERT INTO regild_0f32a23256564637.items VALUES (8, 'd8', 1, '["science","news"]', NULL, 4005502631023210711, NULL, false, NULL, NULL, 'telescope fossil particle report yesterday big week laboratory theory');
INSERT INTO regild_0f32a23256564637.items VALUES (9, 'd9', 1, '[]', NULL, -9199413069261387208, NULL, false, NULL, NULL, 'goal referee match a today season after striker small');
INSERT INTO regild_0f32a23256564637.items VALUES (10, 'd10', 1, '["money"]', NULL, 5251529470858507111, NULL, false, NULL, NULL, 'market bank before shares new loan today old investor');
INSERT INTO regild_0f32a23256564637.items VALUES (11, 'd11', 1, '["science","news"]', NULL, -3047158555917336826, NULL, false, NULL, NULL, 'quantum molecule after orbit people fossil the big laboratory');
INSERT INTO regild_0f32a23256564637.items VALUES (12, 'd12', 1, '[]', NULL, -8736720452265291104, NULL, false, NULL, NULL, 'season coach league match referee before report week yesterday');
INSERT INTO regild_0f32a23256564637.items VALUES (13, 'purged:13', 1, NULL, NULL, 13, NULL, true, NULL, NULL, '');
INSERT INTO regild_0f32a23256564637.log VALUES (1, 1, 'import', 1798883407.4399283, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"sources":[0],"items":14}', NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (2, 2, 'rename', 1798883407.5831273, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"old":"money","new":"finance","merge":false}', NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (3, 3, 'answer', 1798883407.5965984, 'first', 1, NULL, '["art","finance"]', 'edit', NULL, NULL, 'changed', false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (4, 4, 'answer', 1798883407.6149793, 'first', 2, NULL, '["news","science"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (5, 5, 'answer', 1798883407.6219625, 'second', 2, NULL, '["news","science"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (6, 6, 'answer', 1798883407.6321337, 'first', 4, NULL, '["art","finance"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (7, 7, 'answer', 1798883407.6463485, 'second', 4, NULL, '["news","science"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (8, 8, 'answer', 1798883407.6595407, 'first', 7, NULL, '["art","finance"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (9, 9, 'undo', 1798883407.6659966, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"action":8}', NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (10, 10, 'exclude', 1798883407.678006, 'first', 8, NULL, NULL, 'edit', NULL, NULL, NULL, false, '{"uninformative":true}', NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (11, 11, 'skip', 1798883407.686225, 'second', 10, NULL, NULL, 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_0f32a23256564637.log VALUES (12, 12, 'purge', 1798883407.72929, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"rows":1}', NULL);
INSERT INTO regild_0f32a23256564637.settings VALUES ('project', '{"task":"multi","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
INSERT INTO regild_0f32a23256564637.settings VALUES ('items', '14');
INSERT INTO regild_0f32a23256564637.sources VALUES (0, 'tagged.jsonl', 'jsonl', '67e920bb9d325002fa39bafcbe433667', '{"name":"tagged.jsonl","table":"jsonl","settings":{"encoding":"utf-8","opening":0,"ascii":false,"columns":["id","text","labels","vendor"]},"shape":{"$":"Shape","labels":{"$":"Cells","column":"labels","holds_lists":true,"spelling":{"$":"Spelling","notation":"list","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"multi","id_column":"id","text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}', '/corpora/tagged.jsonl', 'b633d6f96417ac8b9675c04ebb305fc4', '\x000000000100000002000000030000000400000005000000060000000700000008000000090000000a0000000b0000000c000000');
ALTER TABLE ONLY regild_0f32a23256564637.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY regild_0f32a23256564637.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY regild_0f32a23256564637.items
    ADD CONSTRAINT items_pkey PRIMARY KEY ("row");
ALTER TABLE ONLY regild_0f32a23256564637.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY ("row", "position");
ALTER TABLE ONLY regild_0f32a23256564637.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY regild_0f32a23256564637.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY regild_0f32a23256564637.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (number);
CREATE INDEX ix_items_id ON regild_0f32a23256564637.items USING btree (id);
CREATE INDEX ix_log_key ON regild_0f32a23256564637.log USING btree (key);

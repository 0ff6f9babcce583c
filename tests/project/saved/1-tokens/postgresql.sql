CREATE SCHEMA regild_c192df55fbac4155;
CREATE TABLE regild_c192df55fbac4155.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE regild_c192df55fbac4155.invitations (
    token_hash text NOT NULL,
    reviewer text NOT NULL,
    created double precision NOT NULL,
    revoked double precision
);
CREATE TABLE regild_c192df55fbac4155.items (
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
CREATE TABLE regild_c192df55fbac4155.leases (
    "row" integer NOT NULL,
    "position" integer NOT NULL,
    reviewer text NOT NULL,
    mode text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE regild_c192df55fbac4155.log (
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
CREATE TABLE regild_c192df55fbac4155.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE regild_c192df55fbac4155.sources (
    number integer NOT NULL,
    name text NOT NULL,
    format text NOT NULL,
    digest text NOT NULL,
    layout text NOT NULL,
    path text,
    copy text,
    rows bytea NOT NULL
);
INSERT INTO regild_c192df55fbac4155.alembic_version VALUES ('0001');
INSERT INTO regild_c192df55fbac4155.items VALUES (0, 'd0', 3, '["B-PER","O","O"]', NULL, 2224661236369984757, NULL, false, NULL, '["Ada","said","coach"]', 'Ada said coach');
INSERT INTO regild_c192df55fbac4155.items VALUES (1, 'd1', 3, '["B-LOC","O","O"]', NULL, 3702802403420474818, NULL, false, NULL, '["Oslo","investor","report"]', 'Oslo investor report');
INSERT INTO regild_c192df55fbac4155.items VALUES (2, 'd2', 3, '["B-PER","O","O"]', NULL, -4250733441509546177, NULL, false, NULL, '["Ada","orbit","big"]', 'Ada orbit big');
INSERT INTO regild_c192df55fbac4155.items VALUES (3, 'd3', 3, '["B-LOC","O","O"]', NULL, 1977525423673952875, NULL, false, NULL, '["Oslo","report","a"]', 'Oslo report a');
INSERT INTO regild_c192df55fbac4155.items VALUES (4, 'd4', 3, '["B-PER","O","O"]', NULL, 8862121697557016420, NULL, false, NULL, '["Ada","bond","people"]', 'Ada bond people');
INSERT INTO regild_c192df55fbac4155.items VALUES (5, 'd5', 3, '["B-LOC","O","O"]', NULL, 5152267198862351101, NULL, false, NULL, '["Oslo","fossil","theory"]', 'Oslo fossil theory');
INSERT INTO regild_c192df55fbac4155.items VALUES (6, 'd6', 3, '["B-PER","O","O"]', NULL, 6699600274709193055, NULL, false, NULL, '["Ada","big","again"]', 'Ada big again');
INSERT INTO regild_c192df55fbac4155.items VALUES (7, 'd7', 3, '["B-LOC","O","O"]', NULL, -8014624227848315283, NULL, false, NULL, '["Oslo","a","shares"]', 'Oslo a shares');
INSERT INTO regild_c192df55fbac4155.items VALUES (8, 'd8', 3, '["B-PER","O","O"]', NULL, 1692814168884438788, NULL, false, NULL, '["Ada","telescope","fossil"]', 'Ada telescope fossil');
INSERT INTO regild_c192df55fbac4155.items VALUES (9, 'd9', 3, '["B-LOC","O","O"]', NULL, -8979780066123077031, NULL, false, NULL, '["Oslo","goal","referee"]', 'Oslo goal referee');
INSERT INTO regild_c192df55fbac4155.items VALUES (10, 'd10', 3, '["B-PER","O","O"]', NULL, -6756952372239826416, NULL, false, NULL, '["Ada","market","bank"]', 'Ada market bank');
INSERT INTO regild_c192df55fbac4155.items VALUES (11, 'd11', 3, '["B-LOC","O","O"]', NULL, 1521618157668693164, NULL, false, NULL, '["Oslo","quantum","molecule"]', 'Oslo quantum molecule');
INSERT INTO regild_c192df55fbac4155.items VALUES (12, 'd12', 3, '["B-PER","O","O"]', NULL, 5347118525673833746, NULL, false, NULL, '["Ada","season","coach"]', 'Ada season coach');
INSERT INTO regild_c192df55fbac4155.items VALUES (13, 'purged:13', 3, NULL, NULL, 13, NULL, true, NULL, NULL, '');
INSERT INTO regild_c192df55fbac4155.log VALUES (1, 1, 'import', 1798883408.9612372, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"sources":[0],"items":14}', NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (2, 2, 'rename', 1798883409.1010163, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"old":"B-LOC","new":"B-PLACE","merge":false}', NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (3, 3, 'answer', 1798883409.1401641, 'first', 1, '[0,1,2]', '["B-ORG","I-ORG","O"]', 'edit', NULL, NULL, 'changed', false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (4, 4, 'answer', 1798883409.1639955, 'first', 2, '[0,1,2]', '["B-PER","O","O"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (5, 5, 'answer', 1798883409.1754208, 'second', 2, '[0,1,2]', '["B-PER","O","O"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (6, 6, 'answer', 1798883409.1985123, 'first', 4, '[0,1,2]', '["B-ORG","I-ORG","O"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (7, 7, 'answer', 1798883409.2122996, 'second', 4, '[0,1,2]', '["B-PLACE","O","O"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (8, 8, 'answer', 1798883409.231137, 'first', 7, '[0,1,2]', '["B-ORG","I-ORG","O"]', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (9, 9, 'undo', 1798883409.234168, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"action":8}', NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (10, 10, 'exclude', 1798883409.246023, 'first', 8, NULL, NULL, 'edit', NULL, NULL, NULL, false, '{"uninformative":true}', NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (11, 11, 'skip', 1798883409.2539837, 'second', 10, '[0,1,2]', NULL, 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_c192df55fbac4155.log VALUES (12, 12, 'purge', 1798883409.3063476, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"rows":1}', NULL);
INSERT INTO regild_c192df55fbac4155.settings VALUES ('project', '{"task":"tokens","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
INSERT INTO regild_c192df55fbac4155.settings VALUES ('items', '14');
INSERT INTO regild_c192df55fbac4155.sources VALUES (0, 'entities.jsonl', 'jsonl', '8dda39a2e29b83b670104d6ea39fa325', '{"name":"entities.jsonl","table":"jsonl","settings":{"encoding":"utf-8","opening":0,"ascii":false,"columns":["id","tokens","tags"]},"shape":{"$":"Shape","labels":{"$":"Cells","column":"tags","holds_lists":true,"spelling":{"$":"Spelling","notation":"list","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"tokens","id_column":"id","text_columns":[],"tokens_column":"tokens","group_by":[],"content":"text","url_column":null},"options":{}}', '/corpora/entities.jsonl', '515c3aa80527f76f5dfac5acfcdef77f', '\x000000000100000002000000030000000400000005000000060000000700000008000000090000000a0000000b0000000c000000');
ALTER TABLE ONLY regild_c192df55fbac4155.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY regild_c192df55fbac4155.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY regild_c192df55fbac4155.items
    ADD CONSTRAINT items_pkey PRIMARY KEY ("row");
ALTER TABLE ONLY regild_c192df55fbac4155.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY ("row", "position");
ALTER TABLE ONLY regild_c192df55fbac4155.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY regild_c192df55fbac4155.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY regild_c192df55fbac4155.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (number);
CREATE INDEX ix_items_id ON regild_c192df55fbac4155.items USING btree (id);
CREATE INDEX ix_log_key ON regild_c192df55fbac4155.log USING btree (key);

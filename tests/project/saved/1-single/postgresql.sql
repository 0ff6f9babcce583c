CREATE SCHEMA regild_8bfd5f22b7e149d2;
CREATE TABLE regild_8bfd5f22b7e149d2.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE regild_8bfd5f22b7e149d2.invitations (
    token_hash text NOT NULL,
    reviewer text NOT NULL,
    created double precision NOT NULL,
    revoked double precision
);
CREATE TABLE regild_8bfd5f22b7e149d2.items (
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
CREATE TABLE regild_8bfd5f22b7e149d2.leases (
    "row" integer NOT NULL,
    "position" integer NOT NULL,
    reviewer text NOT NULL,
    mode text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE regild_8bfd5f22b7e149d2.log (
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
CREATE TABLE regild_8bfd5f22b7e149d2.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE regild_8bfd5f22b7e149d2.sources (
    number integer NOT NULL,
    name text NOT NULL,
    format text NOT NULL,
    digest text NOT NULL,
    layout text NOT NULL,
    path text,
    copy text,
    rows bytea NOT NULL
);
INSERT INTO regild_8bfd5f22b7e149d2.alembic_version VALUES ('0001');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (0, 'd0', 1, '"sport"', '["sport","sport","sport"]', -1033872110028884730, NULL, false, NULL, NULL, 'said coach league
new match striker week referee after');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (1, 'd1', 1, '"money"', '["money","money","money"]', 2641123585205026834, NULL, false, NULL, NULL, 'investor report a
interest bank loan bond said new');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (2, 'd2', 1, '"science"', '["money","science","science"]', -1221690914016124461, NULL, false, NULL, NULL, 'orbit big molecule
again enzyme quantum old small telescope');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (3, 'd3', 1, '"sport"', '["sport","sport","sport"]', 5580746211220515730, NULL, false, NULL, NULL, 'report a said
stadium league cup goal people penalty');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (4, 'd4', 1, '"money"', '["money","money","money"]', -4468667901822163167, NULL, false, NULL, NULL, 'bond people after
loan interest report bank week investor');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (5, 'd5', 1, '"science"', '["money","science","science"]', 3680779254785473057, NULL, false, NULL, NULL, 'fossil theory week
genome before the particle laboratory big');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (6, 'd6', 1, '"sport"', '["sport","science","sport"]', 1459774261117750056, NULL, false, NULL, NULL, 'big again cup
stadium striker week referee goal after');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (7, 'd7', 1, '"money"', '["money","money","money"]', 4507723035800887649, NULL, false, NULL, NULL, 'a shares inflation
yesterday market loan before small bank');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (8, 'd8', 1, '"science"', '["money","science","science"]', 4005502631023210711, NULL, false, NULL, NULL, 'telescope fossil particle
report yesterday big week laboratory theory');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (9, 'd9', 1, '"sport"', '["sport","sport","sport"]', -9199413069261387208, NULL, false, NULL, NULL, 'goal referee match
a today season after striker small');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (10, 'd10', 1, '"money"', '["money","money","money"]', 5251529470858507111, NULL, false, NULL, NULL, 'market bank before
shares new loan today old investor');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (11, 'd11', 1, '"science"', '["money","science","science"]', -3047158555917336826, NULL, false, NULL, NULL, 'quantum molecule after
orbit people fossil the big laboratory');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (12, 'd12', 1, '"sport"', '["sport","science","sport"]', -8736720452265291104, NULL, false, NULL, NULL, 'season coach league
match referee before report week yesterday');
INSERT INTO regild_8bfd5f22b7e149d2.items VALUES (13, 'purged:13', 1, NULL, NULL, 13, NULL, true, NULL, NULL, '');
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (1, 1, 'import', 1798883405.3714592, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"sources":[0],"items":14}', NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (2, 2, 'rename', 1798883405.4990833, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"old":"money","new":"finance","merge":false}', NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (3, 3, 'answer', 1798883405.5147688, 'first', 1, NULL, '"art"', 'edit', NULL, NULL, 'changed', false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (4, 4, 'answer', 1798883405.5397353, 'first', 2, NULL, '"science"', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (5, 5, 'answer', 1798883405.5549176, 'second', 2, NULL, '"science"', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (6, 6, 'answer', 1798883405.5661235, 'first', 4, NULL, '"art"', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (7, 7, 'answer', 1798883405.5800996, 'second', 4, NULL, '"science"', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (8, 8, 'answer', 1798883405.5911572, 'first', 7, NULL, '"art"', 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (9, 9, 'undo', 1798883405.598305, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"action":8}', NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (10, 10, 'exclude', 1798883405.610231, 'first', 8, NULL, NULL, 'edit', NULL, NULL, NULL, false, '{"uninformative":true}', NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (11, 11, 'skip', 1798883405.6224747, 'second', 10, NULL, NULL, 'edit', NULL, NULL, NULL, false, NULL, NULL);
INSERT INTO regild_8bfd5f22b7e149d2.log VALUES (12, 12, 'purge', 1798883405.6790686, 'reviewer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, '{"rows":1}', NULL);
INSERT INTO regild_8bfd5f22b7e149d2.settings VALUES ('project', '{"task":"single","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
INSERT INTO regild_8bfd5f22b7e149d2.settings VALUES ('items', '14');
INSERT INTO regild_8bfd5f22b7e149d2.sources VALUES (0, 'rated.csv', 'csv', 'f9467f282bbe50944b91f47ffa530be6', '{"name":"rated.csv","table":"csv","settings":{"encoding":"utf-8","delimiter":",","padded":false,"quoted":true,"row_names":false,"markdown":true,"header":0,"first":1,"columns":["id","title","body","annotator_1","annotator_2","annotator_3"],"backslashes":false},"shape":{"$":"Shape","labels":{"$":"Cells","column":"label","holds_lists":false,"spelling":{"$":"Spelling","notation":"one","separator":"","value_type":"str"},"voters":["annotator_1","annotator_2","annotator_3"],"ballots":null},"task":"single","id_column":"id","text_columns":["title","body"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{"text_column":"title,body"}}', '/corpora/rated.csv', '088aad00e81dde0429a725b8a31179ba', '\x000000000100000002000000030000000400000005000000060000000700000008000000090000000a0000000b0000000c000000');
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.items
    ADD CONSTRAINT items_pkey PRIMARY KEY ("row");
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY ("row", "position");
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY regild_8bfd5f22b7e149d2.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (number);
CREATE INDEX ix_items_id ON regild_8bfd5f22b7e149d2.items USING btree (id);
CREATE INDEX ix_log_key ON regild_8bfd5f22b7e149d2.log USING btree (key);

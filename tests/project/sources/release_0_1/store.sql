BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE invitations (
	token_hash TEXT NOT NULL, 
	reviewer TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	revoked DOUBLE, 
	PRIMARY KEY (token_hash)
);
CREATE TABLE items (
	"row" INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	label TEXT, 
	votes TEXT, 
	text_key BIGINT NOT NULL, 
	replaces INTEGER, 
	purged BOOLEAN NOT NULL, 
	page TEXT, 
	tokens TEXT, 
	text TEXT NOT NULL, 
	PRIMARY KEY ("row")
);
INSERT INTO "items" VALUES(0,'d0',1,'"old"',NULL,-8585718952353277418,NULL,0,NULL,NULL,'alder alders aldered aldering alderly');
INSERT INTO "items" VALUES(1,'d1',1,'"old"',NULL,3140456148530686099,NULL,0,NULL,NULL,'birch birchs birched birching birchly');
INSERT INTO "items" VALUES(2,'d2',1,'"old"',NULL,-1788187456918026571,NULL,0,NULL,NULL,'cedar cedars cedared cedaring cedarly');
INSERT INTO "items" VALUES(3,'d3',1,'"old"',NULL,3350124722079550349,NULL,0,NULL,NULL,'damson damsons damsoned damsoning damsonly');
INSERT INTO "items" VALUES(4,'d4',1,'"old"',NULL,-1693935466241018452,NULL,0,NULL,NULL,'elm elms elmed elming elmly');
INSERT INTO "items" VALUES(5,'d5',1,'"old"',NULL,2904421986900061883,NULL,0,NULL,NULL,'fir firs fired firing firly');
INSERT INTO "items" VALUES(6,'d6',1,'"usual"',NULL,-4327556359765587697,NULL,0,NULL,NULL,'ginkgo ginkgos ginkgoed ginkgoing ginkgoly');
INSERT INTO "items" VALUES(7,'more.csv:1',1,'"other"',NULL,-2285565907789656971,NULL,0,NULL,NULL,'hazel hazels hazeled hazeling hazelly');
INSERT INTO "items" VALUES(8,'purged:8',1,NULL,NULL,8,NULL,1,NULL,NULL,'');
INSERT INTO "items" VALUES(9,'more.csv:3',1,'"other"',NULL,-4931580449342489646,NULL,0,NULL,NULL,'juniper junipers junipered junipering juniperly');
CREATE TABLE leases (
	"row" INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	reviewer TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY ("row", position)
);
CREATE TABLE log (
	seq INTEGER NOT NULL, 
	action INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	reviewer TEXT NOT NULL, 
	"row" INTEGER, 
	positions TEXT, 
	label TEXT, 
	mode TEXT, 
	method TEXT, 
	score DOUBLE, 
	note TEXT, 
	difficult BOOLEAN NOT NULL, 
	detail TEXT, 
	"key" TEXT, 
	PRIMARY KEY (seq)
);
INSERT INTO "log" VALUES(1,1,'import',1.79888281137797451016e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[0],"items":6}',NULL);
INSERT INTO "log" VALUES(2,2,'answer',1.79888281142601823801e+09,'reviewer',0,NULL,'"ours"','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(3,3,'exclude',1.79888281143763875962e+09,'reviewer',1,NULL,NULL,'edit',NULL,NULL,NULL,0,'{"uninformative":true}',NULL);
INSERT INTO "log" VALUES(4,4,'rename',1.79888281144266843798e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"old":"old","new":"usual","merge":false}',NULL);
INSERT INTO "log" VALUES(5,5,'import',1.79888281154789233208e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[1],"items":7}',NULL);
INSERT INTO "log" VALUES(6,6,'import',1.79888281159626340862e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[2],"items":10}',NULL);
INSERT INTO "log" VALUES(7,7,'purge',1.79888281208139586453e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"rows":1}',NULL);
INSERT INTO "log" VALUES(8,8,'answer',1.79888281213809847827e+09,'reviewer',2,NULL,'"ours"','edit',NULL,NULL,NULL,0,NULL,NULL);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('project','{"task":"single","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
INSERT INTO "settings" VALUES('items','10');
CREATE TABLE sources (
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	format TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	layout TEXT NOT NULL, 
	path TEXT, 
	copy TEXT, 
	rows BLOB NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "sources" VALUES(0,'corpus.csv','csv','f48188449ac672342ef0c4b55da94ddd','{"name":"corpus.csv","table":"csv","settings":{"encoding":"utf-8","delimiter":",","padded":false,"quoted":true,"row_names":false,"markdown":true,"header":0,"first":1,"columns":["id","text","label"],"backslashes":false},"shape":{"$":"Shape","labels":{"$":"Cells","column":"label","holds_lists":false,"spelling":{"$":"Spelling","notation":"one","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"single","id_column":"id","text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/corpus.csv','0b24e4a2bd95c582d1bc81eab78f5554',X'000000000100000002000000030000000400000005000000');
INSERT INTO "sources" VALUES(1,'corpus.csv','csv','7e942551d9a62d5018cc51305e03920a','{"name":"corpus.csv","table":"csv","settings":{"encoding":"utf-8","delimiter":",","padded":false,"quoted":true,"row_names":false,"markdown":true,"header":0,"first":1,"columns":["id","text","label"],"backslashes":false},"shape":{"$":"Shape","labels":{"$":"Cells","column":"label","holds_lists":false,"spelling":{"$":"Spelling","notation":"one","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"single","id_column":"id","text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/corpus.csv','d039eff3c0c58682363c347da9eeddb6',X'000000000200000003000000040000000500000006000000');
INSERT INTO "sources" VALUES(2,'more.csv','csv','1f614395b37c7edabf293909e4d04a33','{"name":"more.csv","table":"csv","settings":{"encoding":"utf-8","delimiter":",","padded":false,"quoted":true,"row_names":false,"markdown":true,"header":0,"first":1,"columns":["text","label"],"backslashes":false},"shape":{"$":"Shape","labels":{"$":"Cells","column":"label","holds_lists":false,"spelling":{"$":"Spelling","notation":"one","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"single","id_column":null,"text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/more.csv','9f88ab95961fa001f45cd0ed9b49fa73',X'0700000009000000');
CREATE INDEX ix_items_id ON items (id);
CREATE INDEX ix_log_key ON log ("key");
COMMIT;

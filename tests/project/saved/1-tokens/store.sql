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
INSERT INTO "items" VALUES(0,'d0',3,'["B-PER","O","O"]',NULL,2224661236369984757,NULL,0,NULL,'["Ada","said","coach"]','Ada said coach');
INSERT INTO "items" VALUES(1,'d1',3,'["B-LOC","O","O"]',NULL,3702802403420474818,NULL,0,NULL,'["Oslo","investor","report"]','Oslo investor report');
INSERT INTO "items" VALUES(2,'d2',3,'["B-PER","O","O"]',NULL,-4250733441509546177,NULL,0,NULL,'["Ada","orbit","big"]','Ada orbit big');
INSERT INTO "items" VALUES(3,'d3',3,'["B-LOC","O","O"]',NULL,1977525423673952875,NULL,0,NULL,'["Oslo","report","a"]','Oslo report a');
INSERT INTO "items" VALUES(4,'d4',3,'["B-PER","O","O"]',NULL,8862121697557016420,NULL,0,NULL,'["Ada","bond","people"]','Ada bond people');
INSERT INTO "items" VALUES(5,'d5',3,'["B-LOC","O","O"]',NULL,5152267198862351101,NULL,0,NULL,'["Oslo","fossil","theory"]','Oslo fossil theory');
INSERT INTO "items" VALUES(6,'d6',3,'["B-PER","O","O"]',NULL,6699600274709193055,NULL,0,NULL,'["Ada","big","again"]','Ada big again');
INSERT INTO "items" VALUES(7,'d7',3,'["B-LOC","O","O"]',NULL,-8014624227848315283,NULL,0,NULL,'["Oslo","a","shares"]','Oslo a shares');
INSERT INTO "items" VALUES(8,'d8',3,'["B-PER","O","O"]',NULL,1692814168884438788,NULL,0,NULL,'["Ada","telescope","fossil"]','Ada telescope fossil');
INSERT INTO "items" VALUES(9,'d9',3,'["B-LOC","O","O"]',NULL,-8979780066123077031,NULL,0,NULL,'["Oslo","goal","referee"]','Oslo goal referee');
INSERT INTO "items" VALUES(10,'d10',3,'["B-PER","O","O"]',NULL,-6756952372239826416,NULL,0,NULL,'["Ada","market","bank"]','Ada market bank');
INSERT INTO "items" VALUES(11,'d11',3,'["B-LOC","O","O"]',NULL,1521618157668693164,NULL,0,NULL,'["Oslo","quantum","molecule"]','Oslo quantum molecule');
INSERT INTO "items" VALUES(12,'d12',3,'["B-PER","O","O"]',NULL,5347118525673833746,NULL,0,NULL,'["Ada","season","coach"]','Ada season coach');
INSERT INTO "items" VALUES(13,'purged:13',3,NULL,NULL,13,NULL,1,NULL,NULL,'');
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
INSERT INTO "log" VALUES(1,1,'import',1.79888340850410270686e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[0],"items":14}',NULL);
INSERT INTO "log" VALUES(2,2,'rename',1.79888340860269761081e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"old":"B-LOC","new":"B-PLACE","merge":false}',NULL);
INSERT INTO "log" VALUES(3,3,'answer',1.79888340861946439746e+09,'first',1,'[0,1,2]','["B-ORG","I-ORG","O"]','edit',NULL,NULL,'changed',0,NULL,NULL);
INSERT INTO "log" VALUES(4,4,'answer',1.79888340862663412096e+09,'first',2,'[0,1,2]','["B-PER","O","O"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(5,5,'answer',1.79888340863044810294e+09,'second',2,'[0,1,2]','["B-PER","O","O"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(6,6,'answer',1.7988834086384620667e+09,'first',4,'[0,1,2]','["B-ORG","I-ORG","O"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(7,7,'answer',1.79888340864277029036e+09,'second',4,'[0,1,2]','["B-PLACE","O","O"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(8,8,'answer',1.79888340864383697512e+09,'first',7,'[0,1,2]','["B-ORG","I-ORG","O"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(9,9,'undo',1.79888340865007400511e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"action":8}',NULL);
INSERT INTO "log" VALUES(10,10,'exclude',1.79888340865854668617e+09,'first',8,NULL,NULL,'edit',NULL,NULL,NULL,0,'{"uninformative":true}',NULL);
INSERT INTO "log" VALUES(11,11,'skip',1.79888340866252803801e+09,'second',10,'[0,1,2]',NULL,'edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(12,12,'purge',1.79888340868033266067e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"rows":1}',NULL);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('project','{"task":"tokens","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
INSERT INTO "settings" VALUES('items','14');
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
INSERT INTO "sources" VALUES(0,'entities.jsonl','jsonl','8dda39a2e29b83b670104d6ea39fa325','{"name":"entities.jsonl","table":"jsonl","settings":{"encoding":"utf-8","opening":0,"ascii":false,"columns":["id","tokens","tags"]},"shape":{"$":"Shape","labels":{"$":"Cells","column":"tags","holds_lists":true,"spelling":{"$":"Spelling","notation":"list","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"tokens","id_column":"id","text_columns":[],"tokens_column":"tokens","group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/entities.jsonl','515c3aa80527f76f5dfac5acfcdef77f',X'000000000100000002000000030000000400000005000000060000000700000008000000090000000A0000000B0000000C000000');
CREATE INDEX ix_items_id ON items (id);
CREATE INDEX ix_log_key ON log ("key");
COMMIT;

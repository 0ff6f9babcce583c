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
INSERT INTO "items" VALUES(0,'d0',1,'[]',NULL,-1033872110028884730,NULL,0,NULL,NULL,'said coach league new match striker week referee after');
INSERT INTO "items" VALUES(1,'d1',1,'["money"]',NULL,2641123585205026834,NULL,0,NULL,NULL,'investor report a interest bank loan bond said new');
INSERT INTO "items" VALUES(2,'d2',1,'["science","news"]',NULL,-1221690914016124461,NULL,0,NULL,NULL,'orbit big molecule again enzyme quantum old small telescope');
INSERT INTO "items" VALUES(3,'d3',1,'[]',NULL,5580746211220515730,NULL,0,NULL,NULL,'report a said stadium league cup goal people penalty');
INSERT INTO "items" VALUES(4,'d4',1,'["money"]',NULL,-4468667901822163167,NULL,0,NULL,NULL,'bond people after loan interest report bank week investor');
INSERT INTO "items" VALUES(5,'d5',1,'["science","news"]',NULL,3680779254785473057,NULL,0,NULL,NULL,'fossil theory week genome before the particle laboratory big');
INSERT INTO "items" VALUES(6,'d6',1,'[]',NULL,1459774261117750056,NULL,0,NULL,NULL,'big again cup stadium striker week referee goal after');
INSERT INTO "items" VALUES(7,'d7',1,'["money"]',NULL,4507723035800887649,NULL,0,NULL,NULL,'a shares inflation yesterday market loan before small bank');
INSERT INTO "items" VALUES(8,'d8',1,'["science","news"]',NULL,4005502631023210711,NULL,0,NULL,NULL,'telescope fossil particle report yesterday big week laboratory theory');
INSERT INTO "items" VALUES(9,'d9',1,'[]',NULL,-9199413069261387208,NULL,0,NULL,NULL,'goal referee match a today season after striker small');
INSERT INTO "items" VALUES(10,'d10',1,'["money"]',NULL,5251529470858507111,NULL,0,NULL,NULL,'market bank before shares new loan today old investor');
INSERT INTO "items" VALUES(11,'d11',1,'["science","news"]',NULL,-3047158555917336826,NULL,0,NULL,NULL,'quantum molecule after orbit people fossil the big laboratory');
INSERT INTO "items" VALUES(12,'d12',1,'[]',NULL,-8736720452265291104,NULL,0,NULL,NULL,'season coach league match referee before report week yesterday');
INSERT INTO "items" VALUES(13,'purged:13',1,NULL,NULL,13,NULL,1,NULL,NULL,'');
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
INSERT INTO "log" VALUES(1,1,'import',1.79888340664892292016e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[0],"items":14}',NULL);
INSERT INTO "log" VALUES(2,2,'rename',1.79888340675710129736e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"old":"money","new":"finance","merge":false}',NULL);
INSERT INTO "log" VALUES(3,3,'answer',1.79888340677583813669e+09,'first',1,NULL,'["art","finance"]','edit',NULL,NULL,'changed',0,NULL,NULL);
INSERT INTO "log" VALUES(4,4,'answer',1.79888340678663754459e+09,'first',2,NULL,'["news","science"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(5,5,'answer',1.79888340679849720003e+09,'second',2,NULL,'["news","science"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(6,6,'answer',1.79888340681067156788e+09,'first',4,NULL,'["art","finance"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(7,7,'answer',1.79888340681883740425e+09,'second',4,NULL,'["news","science"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(8,8,'answer',1.79888340683057689666e+09,'first',7,NULL,'["art","finance"]','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(9,9,'undo',1.79888340684211874009e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"action":8}',NULL);
INSERT INTO "log" VALUES(10,10,'exclude',1.79888340685068225856e+09,'first',8,NULL,NULL,'edit',NULL,NULL,NULL,0,'{"uninformative":true}',NULL);
INSERT INTO "log" VALUES(11,11,'skip',1.79888340685850453377e+09,'second',10,NULL,NULL,'edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(12,12,'purge',1.79888340689241504671e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"rows":1}',NULL);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('project','{"task":"multi","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.0,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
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
INSERT INTO "sources" VALUES(0,'tagged.jsonl','jsonl','67e920bb9d325002fa39bafcbe433667','{"name":"tagged.jsonl","table":"jsonl","settings":{"encoding":"utf-8","opening":0,"ascii":false,"columns":["id","text","labels","vendor"]},"shape":{"$":"Shape","labels":{"$":"Cells","column":"labels","holds_lists":true,"spelling":{"$":"Spelling","notation":"list","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"multi","id_column":"id","text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/tagged.jsonl','b633d6f96417ac8b9675c04ebb305fc4',X'000000000100000002000000030000000400000005000000060000000700000008000000090000000A0000000B0000000C000000');
CREATE INDEX ix_items_id ON items (id);
CREATE INDEX ix_log_key ON log ("key");
COMMIT;

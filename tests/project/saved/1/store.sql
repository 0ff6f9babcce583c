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
INSERT INTO "items" VALUES(0,'d0',1,'"sport"',NULL,-1033872110028884730,NULL,0,NULL,NULL,'said coach league new match striker week referee after');
INSERT INTO "items" VALUES(1,'d1',1,'"money"',NULL,2641123585205026834,NULL,0,NULL,NULL,'investor report a interest bank loan bond said new');
INSERT INTO "items" VALUES(2,'d2',1,'"science"',NULL,-1221690914016124461,NULL,0,NULL,NULL,'orbit big molecule again enzyme quantum old small telescope');
INSERT INTO "items" VALUES(3,'d3',1,'"sport"',NULL,5580746211220515730,NULL,0,NULL,NULL,'report a said stadium league cup goal people penalty');
INSERT INTO "items" VALUES(4,'d4',1,'"money"',NULL,-4468667901822163167,NULL,0,NULL,NULL,'bond people after loan interest report bank week investor');
INSERT INTO "items" VALUES(5,'d5',1,'"science"',NULL,3680779254785473057,NULL,0,NULL,NULL,'fossil theory week genome before the particle laboratory big');
INSERT INTO "items" VALUES(6,'d6',1,'"sport"',NULL,1459774261117750056,NULL,0,NULL,NULL,'big again cup stadium striker week referee goal after');
INSERT INTO "items" VALUES(7,'d7',1,'"money"',NULL,-5998375922214332512,NULL,0,NULL,NULL,'a shares budget yesterday market loan before small bank');
INSERT INTO "items" VALUES(8,'d8',1,'"science"',NULL,4005502631023210711,NULL,0,NULL,NULL,'telescope fossil particle report yesterday big week laboratory theory');
INSERT INTO "items" VALUES(9,'d9',1,'"sport"',NULL,-9199413069261387208,NULL,0,NULL,NULL,'goal referee match a today season after striker small');
INSERT INTO "items" VALUES(10,'d10',1,'"money"',NULL,5251529470858507111,NULL,0,NULL,NULL,'market bank before shares new loan today old investor');
INSERT INTO "items" VALUES(11,'d11',1,'"science"',NULL,-3047158555917336826,NULL,0,NULL,NULL,'quantum molecule after orbit people fossil the big laboratory');
INSERT INTO "items" VALUES(12,'d12',1,'"science"',NULL,-8736720452265291104,NULL,0,NULL,NULL,'season coach league match referee before report week yesterday');
INSERT INTO "items" VALUES(13,'d13',1,'"science"',NULL,-6256900720947414941,NULL,0,NULL,NULL,'bank investor after loan people shares said profit today');
INSERT INTO "items" VALUES(14,'d14',1,'"science"',NULL,-4383104976919510585,NULL,0,NULL,NULL,'telescope genome fossil new enzyme small after today particle');
INSERT INTO "items" VALUES(15,'d15',1,'"sport"',NULL,1340738558839356473,NULL,0,NULL,NULL,'goal match cup a penalty before league today small');
INSERT INTO "items" VALUES(16,'d16',1,'"money"',NULL,-3797603481412174081,NULL,0,NULL,NULL,'budget market big a report after interest investor shares');
INSERT INTO "items" VALUES(17,'d17',1,'"science"',NULL,-75538318568821757,NULL,0,NULL,NULL,'after quantum before big week molecule telescope genome enzyme');
INSERT INTO "items" VALUES(18,'d18',1,'"sport"',NULL,238359588927958995,NULL,0,NULL,NULL,'people season stadium referee striker big again goal report');
INSERT INTO "items" VALUES(19,'d19',1,'"money"',NULL,7784147733523270393,NULL,0,NULL,NULL,'bond again market investor loan profit yesterday small the');
INSERT INTO "items" VALUES(20,'d20',1,'"science"',NULL,-6505268399932826557,NULL,0,NULL,NULL,'telescope genome people again quantum fossil new before particle');
INSERT INTO "items" VALUES(21,'d21',1,'"sport"',NULL,6087029597768561897,NULL,0,NULL,NULL,'said before today a stadium striker season coach league');
INSERT INTO "items" VALUES(22,'d22',1,'"money"',NULL,4676523267091205564,NULL,0,NULL,NULL,'interest again new budget said loan shares investor report');
INSERT INTO "items" VALUES(23,'d23',1,'"science"',NULL,8343753935455925881,NULL,0,NULL,NULL,'enzyme quantum particle orbit people old big a laboratory');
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
INSERT INTO "log" VALUES(1,1,'import',1.79878305015339064599e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"sources":[0],"items":24}',NULL);
INSERT INTO "log" VALUES(2,2,'answer',1.79878305064997315405e+09,'first',0,NULL,'"art"','edit',NULL,NULL,'a note',0,NULL,NULL);
INSERT INTO "log" VALUES(3,3,'answer',1.79878305065436601634e+09,'reviewer',1,NULL,'"art"','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(4,4,'undo',1.79878305065534257892e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"action":3}',NULL);
INSERT INTO "log" VALUES(5,5,'answer',1.79878305065679049493e+09,'first',2,NULL,'"art"','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(6,6,'answer',1.79878305065839815143e+09,'second',2,NULL,'"sport"','edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(7,7,'exclude',1.79878305065998411174e+09,'reviewer',3,NULL,NULL,'edit',NULL,NULL,NULL,0,'{"uninformative":true}',NULL);
INSERT INTO "log" VALUES(8,8,'skip',1.79878305066155409815e+09,'reviewer',4,NULL,NULL,'edit',NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(9,9,'define',1.79878305066223764417e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"label":"art","definition":"Pictures"}',NULL);
INSERT INTO "log" VALUES(10,10,'rename',1.79878305066324853901e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"old":"money","new":"finance"}',NULL);
INSERT INTO "log" VALUES(11,11,'draw',1.79878305070586037633e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"keep":0,"planned":true,"joined":[1,2,4,24],"left":[],"sizes":[21],"weights":[1.0],"units":[8,10,6,9,5],"strata":[0,0,0,0,0]}','draw-97e9151ff12e463e-0');
INSERT INTO "log" VALUES(12,12,'answer',1.79878305071177172665e+09,'reviewer',8,NULL,'"science"','audit','default',0.0,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(13,13,'answer',1.79878305071265697477e+09,'reviewer',10,NULL,'"finance"','audit','default',0.0,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(14,14,'answer',1.79878305071338486669e+09,'reviewer',6,NULL,'"sport"','audit','default',0.0,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(15,15,'answer',1.79878305071412634844e+09,'reviewer',9,NULL,'"sport"','audit','default',0.0,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(16,16,'answer',1.79878305071486163137e+09,'reviewer',5,NULL,'"science"','audit','default',0.0,NULL,0,NULL,NULL);
INSERT INTO "log" VALUES(17,17,'target',1.79878305071558952329e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'{"error_rate":0.05,"share_found":null,"confidence":0.95}',NULL);
INSERT INTO "log" VALUES(18,18,'settings',1.79878305071722650529e+09,'reviewer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('items','24');
INSERT INTO "settings" VALUES('project','{"task":"single","encoder":null,"labels":[],"seed":0,"keep_label_variants":false,"page_options":{},"overlap":0.1,"lease_seconds":600.0,"model":null,"methods":{},"loop":{}}');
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
INSERT INTO "sources" VALUES(0,'topics.csv','csv','3da409f75085601c3ab6de906c38c526','{"name":"topics.csv","table":"csv","settings":{"encoding":"utf-8","delimiter":";","padded":false,"quoted":true,"header":0,"first":1,"columns":["id","text","label","extra"]},"shape":{"$":"Shape","labels":{"$":"Cells","column":"label","holds_lists":false,"spelling":{"$":"Spelling","notation":"one","separator":"","value_type":"str"},"voters":[],"ballots":null},"task":"single","id_column":"id","text_columns":["text"],"tokens_column":null,"group_by":[],"content":"text","url_column":null},"options":{}}','/corpora/topics.csv','f3221bb88e5615f9372d318d4f1520db',X'000000000100000002000000030000000400000005000000060000000700000008000000090000000A0000000B0000000C0000000D0000000E0000000F0000001000000011000000120000001300000014000000150000001600000017000000');
CREATE INDEX ix_items_id ON items (id);
CREATE INDEX ix_log_key ON log ("key");
COMMIT;

-- A store of format version 8, on Slurm. Four jobs wait there in one merged array, one with a label is held in gridgate,
-- and one was cancelled.
PRAGMA user_version = 8;
BEGIN TRANSACTION;
CREATE TABLE arrays (id TEXT PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "arrays" VALUES('9210957194d15f3b','{"Id":"9210957194d15f3b","Folder":"/var/lib/gridgate/jobs/gridgate-test/9210957194d15f3b_1_1_4","Account":"gridgate-test","Jobs":["8eca03453dd5d615","8eca045a20c7a301","8eca05bfce02c655","8eca06be2b34c2cc"]}');
CREATE TABLE arrivals (first INTEGER PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE bans (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE "credentials" (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE delegations (id TEXT PRIMARY KEY, sealed TEXT NOT NULL);
CREATE TABLE "documents" (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
INSERT INTO "documents" VALUES('8eca03453dd5d615','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><JobIdentification><JobName>bench</JobName></JobIdentification><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable><Argument>0</Argument></POSIXApplication></Application></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('8eca045a20c7a301','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><JobIdentification><JobName>bench</JobName></JobIdentification><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable><Argument>1</Argument></POSIXApplication></Application></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('8eca05bfce02c655','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><JobIdentification><JobName>bench</JobName></JobIdentification><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable><Argument>2</Argument></POSIXApplication></Application></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('8eca06be2b34c2cc','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><JobIdentification><JobName>bench</JobName></JobIdentification><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable><Argument>3</Argument></POSIXApplication></Application></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('8eca075fd8905bb3','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable></POSIXApplication></Application><Hold xmlns="urn:gridgate:jsdl:1">true</Hold><Label xmlns="urn:gridgate:jsdl:1" name="run">7</Label></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('8eca08572c5d88b7','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>/bin/true</Executable></POSIXApplication></Application><Hold xmlns="urn:gridgate:jsdl:1">true</Hold></JobDescription></JobDefinition>');
CREATE TABLE "events" (job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, time TEXT NOT NULL,
                         text TEXT NOT NULL);
INSERT INTO "events" VALUES('8eca03453dd5d615','2026-12-31T09:52:22Z','Accepted for account:gridgate-test');
INSERT INTO "events" VALUES('8eca045a20c7a301','2026-12-31T09:52:22Z','Accepted for account:gridgate-test');
INSERT INTO "events" VALUES('8eca05bfce02c655','2026-12-31T09:52:22Z','Accepted for account:gridgate-test');
INSERT INTO "events" VALUES('8eca06be2b34c2cc','2026-12-31T09:52:22Z','Accepted for account:gridgate-test');
INSERT INTO "events" VALUES('8eca075fd8905bb3','2026-12-31T09:52:22Z','Held');
INSERT INTO "events" VALUES('8eca08572c5d88b7','2026-12-31T09:52:22Z','Held');
INSERT INTO "events" VALUES('8eca03453dd5d615','2026-12-31T09:52:22Z','Submitting');
INSERT INTO "events" VALUES('8eca045a20c7a301','2026-12-31T09:52:22Z','Submitting');
INSERT INTO "events" VALUES('8eca05bfce02c655','2026-12-31T09:52:22Z','Submitting');
INSERT INTO "events" VALUES('8eca06be2b34c2cc','2026-12-31T09:52:22Z','Submitting');
INSERT INTO "events" VALUES('8eca03453dd5d615','2026-12-31T09:52:22Z','Queued (job 1_1)');
INSERT INTO "events" VALUES('8eca045a20c7a301','2026-12-31T09:52:22Z','Queued (job 1_2)');
INSERT INTO "events" VALUES('8eca05bfce02c655','2026-12-31T09:52:22Z','Queued (job 1_3)');
INSERT INTO "events" VALUES('8eca06be2b34c2cc','2026-12-31T09:52:22Z','Queued (job 1_4)');
INSERT INTO "events" VALUES('8eca08572c5d88b7','2026-12-31T09:52:22Z','Ended, Cancelled: it was cancelled on request');
CREATE TABLE "jobs" (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL DEFAULT 0,
                       ended INTEGER NOT NULL DEFAULT 0, shelf INTEGER, owner TEXT, account TEXT, key TEXT, name TEXT,
                       native TEXT, accepted INTEGER, removable INTEGER, rerun_of TEXT, first_run TEXT,
                       is_old INTEGER, record TEXT NOT NULL);
INSERT INTO "jobs" VALUES(1,'8eca03453dd5d615',1798710742606011,0,0,'account:gridgate-test','gridgate-test','','bench','1_1',1798710742,-1,'','',0,'{"Id":"8eca03453dd5d615","Sequence":1,"Revision":1798710742606011,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca03453dd5d615","Name":"bench","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":3598952718,"Category":0},"NotifyOn":0,"SubState":"Queued","Blocked":false,"Since":"2026-12-31T09:52:22Z","Attempted":true,"Merged":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"NativeId":"1_1","Status":"Pending","Restarts":0,"HeldOnRequest":false,"Deleting":false}');
INSERT INTO "jobs" VALUES(2,'8eca045a20c7a301',1798710742606012,0,0,'account:gridgate-test','gridgate-test','','bench','1_2',1798710742,-1,'','',0,'{"Id":"8eca045a20c7a301","Sequence":2,"Revision":1798710742606012,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca045a20c7a301","Name":"bench","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":1483798695,"Category":0},"NotifyOn":0,"SubState":"Queued","Blocked":false,"Since":"2026-12-31T09:52:22Z","Attempted":true,"Merged":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"NativeId":"1_2","Status":"Pending","Restarts":0,"HeldOnRequest":false,"Deleting":false}');
INSERT INTO "jobs" VALUES(3,'8eca05bfce02c655',1798710742606013,0,0,'account:gridgate-test','gridgate-test','','bench','1_3',1798710742,-1,'','',0,'{"Id":"8eca05bfce02c655","Sequence":3,"Revision":1798710742606013,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca05bfce02c655","Name":"bench","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":3604216171,"Category":0},"NotifyOn":0,"SubState":"Queued","Blocked":false,"Since":"2026-12-31T09:52:22Z","Attempted":true,"Merged":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"NativeId":"1_3","Status":"Pending","Restarts":0,"HeldOnRequest":false,"Deleting":false}');
INSERT INTO "jobs" VALUES(4,'8eca06be2b34c2cc',1798710742606014,0,0,'account:gridgate-test','gridgate-test','','bench','1_4',1798710742,-1,'','',0,'{"Id":"8eca06be2b34c2cc","Sequence":4,"Revision":1798710742606014,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca06be2b34c2cc","Name":"bench","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":1682371652,"Category":0},"NotifyOn":0,"SubState":"Queued","Blocked":false,"Since":"2026-12-31T09:52:22Z","Attempted":true,"Merged":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"NativeId":"1_4","Status":"Pending","Restarts":0,"HeldOnRequest":false,"Deleting":false}');
INSERT INTO "jobs" VALUES(5,'8eca075fd8905bb3',1798710742606005,0,6340095057426090323,'account:gridgate-test','gridgate-test','','','',1798710742,-1,'','',0,'{"Id":"8eca075fd8905bb3","Sequence":5,"Revision":1798710742606005,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca075fd8905bb3","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":3205653150,"Category":0},"Labels":{"run":"7"},"NotifyOn":0,"SubState":"Held","Blocked":false,"Attempted":false,"Merged":false,"Copies":0,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"Status":"Pending","Restarts":0,"HeldOnRequest":true,"Deleting":false}');
INSERT INTO "jobs" VALUES(6,'8eca08572c5d88b7',1798710742606015,1,-7655779473913767387,'account:gridgate-test','gridgate-test','','','',1798710742,1798710742,'','',0,'{"Id":"8eca08572c5d88b7","Sequence":6,"Revision":1798710742606015,"Owner":"account:gridgate-test","Account":"gridgate-test","Folder":"/var/lib/gridgate/jobs/gridgate-test/8eca08572c5d88b7","Queue":"batch","Accepted":"2026-12-31T09:52:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":3205653150,"Category":0},"NotifyOn":0,"SubState":"Ended","Blocked":false,"Since":"2026-12-31T09:52:22Z","Attempted":false,"Merged":false,"Copies":0,"FailedLaunches":0,"AwaitsSite":false,"HasRun":false,"Status":"Done","Reason":"it was cancelled on request","Ended":"2026-12-31T09:52:22Z","Outcome":"Cancelled","Restarts":0,"HeldOnRequest":false,"Deleting":false}');
CREATE TABLE labels (job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, label TEXT NOT NULL,
                     PRIMARY KEY (job, label)) WITHOUT ROWID;
INSERT INTO "labels" VALUES(5,'run=7
');
CREATE TABLE leases (account TEXT PRIMARY KEY, identity TEXT NOT NULL, used TEXT NOT NULL DEFAULT '');
CREATE TABLE leftovers (folder TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE messages (id TEXT PRIMARY KEY, address TEXT NOT NULL, due TEXT NOT NULL,
                       failure TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE notices (gathering TEXT NOT NULL, subject TEXT NOT NULL, batch TEXT NOT NULL, time TEXT NOT NULL,
                      record TEXT NOT NULL, UNIQUE (gathering, subject));
CREATE TABLE outside_jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE removals (revision INTEGER PRIMARY KEY, time TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE reservations (tag TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE service (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "service" VALUES('id','e6c67abc');
INSERT INTO "service" VALUES('backend','slurm');
INSERT INTO "service" VALUES('share_marks','{"/var/lib/gridgate/jobs":[""]}');
CREATE TABLE tombstones (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL, published INTEGER NOT NULL DEFAULT 0);
INSERT INTO "usage" VALUES('2026-12-31T09:52:22Z','8eca08572c5d88b7','account:gridgate-test','{"ActivityID":"8eca08572c5d88b7","Identity":"account:gridgate-test","OwnerName":"gridgate-test","QueueName":"batch","Outcome":"Cancelled","SubmissionTime":"2026-12-31T09:52:22Z","EndTime":"2026-12-31T09:52:22Z","WallTime":0,"CpuCount":1,"AllocatedCpuTime":0}',0);
CREATE UNIQUE INDEX usage_by_end ON usage (ended, job);
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE INDEX notices_by_gathering ON notices (gathering, time, batch);
CREATE INDEX usage_to_publish ON usage (ended, job) WHERE NOT published;
CREATE INDEX events_by_job ON events (job);
CREATE INDEX jobs_by_revision ON jobs (ended, revision);
CREATE INDEX jobs_by_owner ON jobs (owner, ended, revision);
CREATE INDEX jobs_by_shelf ON jobs (shelf);
CREATE INDEX jobs_by_account ON jobs (account);
CREATE INDEX jobs_by_acceptance ON jobs (accepted);
CREATE INDEX jobs_by_key ON jobs (owner, key) WHERE key != '';
CREATE INDEX jobs_by_name ON jobs (name) WHERE name != '';
CREATE INDEX jobs_by_native ON jobs (native) WHERE native != '';
CREATE INDEX jobs_by_rerun ON jobs (rerun_of) WHERE rerun_of != '';
CREATE INDEX jobs_by_first_run ON jobs (first_run) WHERE first_run != '';
CREATE INDEX jobs_to_remove ON jobs (removable) WHERE removable >= 0;
CREATE INDEX old_jobs ON jobs (is_old) WHERE is_old = 1;
CREATE INDEX labels_by_text ON labels (label);
COMMIT;

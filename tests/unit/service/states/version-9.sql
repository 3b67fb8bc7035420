-- A store of format version 9, on the local backend. One job has succeeded, and a browser has been given a link.
PRAGMA user_version = 9;
CREATE TABLE arrays (id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE arrivals (first INTEGER PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE bans (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE "credentials" (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE delegations (id TEXT PRIMARY KEY, sealed TEXT NOT NULL);
CREATE TABLE "documents" (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
INSERT INTO "documents" VALUES('cebbd90c88d0e81d','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:SOAP-ENV="http://schemas.xmlsoap.org/soap/envelope/"><JobDescription xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobIdentification xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobName xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl">true</JobName></JobIdentification><Application xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix">true</Executable></POSIXApplication></Application></JobDescription></JobDefinition>');
CREATE TABLE "events" (job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, time TEXT NOT NULL,
                         text TEXT NOT NULL);
INSERT INTO "events" VALUES('cebbd90c88d0e81d','2026-12-31T12:08:52Z','Accepted for account:ann');
INSERT INTO "events" VALUES('cebbd90c88d0e81d','2026-12-31T12:08:52Z','Submitting');
INSERT INTO "events" VALUES('cebbd90c88d0e81d','2026-12-31T12:08:52Z','Queued (job 1)');
INSERT INTO "events" VALUES('cebbd90c88d0e81d','2026-12-31T12:08:52Z','Running (job 1)');
INSERT INTO "events" VALUES('cebbd90c88d0e81d','2026-12-31T12:08:52Z','Ended, Succeeded, exit code 0 (job 1)');
CREATE TABLE history (time TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "history" VALUES('2026-12-31T12:08:00Z','{"Time":"2026-12-31T12:08:00Z","Cpus":2.0,"UsedCpus":0.0,"Gpus":0.0,"UsedGpus":0.0,"Running":0.0,"Waiting":0.0,"MeanWait":0.0,"LongestWait":0.0,"Succeeded":1,"Failed":0,"Cancelled":0}');
CREATE TABLE "jobs" (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL DEFAULT 0,
                       ended INTEGER NOT NULL DEFAULT 0, shelf INTEGER, owner TEXT, account TEXT, key TEXT, name TEXT,
                       native TEXT, accepted INTEGER, removable INTEGER, rerun_of TEXT, first_run TEXT,
                       is_old INTEGER, record TEXT NOT NULL);
INSERT INTO "jobs" VALUES(1,'cebbd90c88d0e81d',1798718930996006,1,-4824750884734553691,'account:ann','ann','0abc782ee1a2da8218838806c0b50c59','true','1',1798718932,1798718932,'','',0,'{"Id":"cebbd90c88d0e81d","Sequence":1,"Revision":1798718930996006,"Owner":"account:ann","Account":"ann","Key":"0abc782ee1a2da8218838806c0b50c59","Folder":"/srv/gridgate/jobs/ann/cebbd90c88d0e81d","Name":"true","Queue":"batch","Accepted":"2026-12-31T12:08:52Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"OwnOptions":false,"Program":4231765282,"Category":0},"NotifyOn":0,"SubState":"Ended","Blocked":false,"Since":"2026-12-31T12:08:52Z","Attempted":true,"Merged":false,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":true,"NativeId":"1","NativeState":"ended","Status":"Done","Hosts":["node1"],"Started":"2026-12-31T12:08:52Z","Ended":"2026-12-31T12:08:52Z","Outcome":"Succeeded","ExitCode":0,"CpuTime":0,"Restarts":0,"HeldOnRequest":false,"Deleting":false}');
CREATE TABLE labels (job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, label TEXT NOT NULL,
                     PRIMARY KEY (job, label)) WITHOUT ROWID;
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
INSERT INTO "service" VALUES('id','2b93623c');
INSERT INTO "service" VALUES('backend','local');
INSERT INTO "service" VALUES('share_marks','{"/srv/gridgate/jobs":[""]}');
CREATE TABLE tickets (id TEXT PRIMARY KEY, owner TEXT NOT NULL, expires INTEGER NOT NULL, sealed TEXT NOT NULL);
INSERT INTO "tickets" VALUES('AOxOqj5/679xPiUgKNaotIL96yWWHMTzFcWke3IX9DU=','account:ann',1798719532,'8xSWAUcOQzVIckFr4tLMERkLdDYcHutQSxR2cFk4J3AHkQHUZi9E/K0TuK6cPNqKrbTJy/WS5hpmweET8D8jV7dK9whB0lJ9vQD7b0C4p0ffs4wXKuAOGzzI1Gvyl/1TZQgmuVQZLzR3CBb6dLteCY3yVUC5NVt7v22SGZxm5taZipMI');
CREATE TABLE tombstones (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL, published INTEGER NOT NULL DEFAULT 0);
INSERT INTO "usage" VALUES('2026-12-31T12:08:52Z','cebbd90c88d0e81d','account:ann','{"ActivityID":"cebbd90c88d0e81d","JobID":"1","JobName":"true","Identity":"account:ann","OwnerName":"ann","QueueName":"batch","Outcome":"Succeeded","ExitCode":0,"SubmissionTime":"2026-12-31T12:08:52Z","StartTime":"2026-12-31T12:08:52Z","EndTime":"2026-12-31T12:08:52Z","WallTime":0,"CpuCount":1,"AllocatedCpuTime":0,"CpuTime":0,"ExecutionHosts":["node1"]}',0);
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

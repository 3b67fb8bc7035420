-- A store of format version 6, on the local backend, after both jobs of one request were deleted: the tombstone of the
-- first, and the second, which has a label and is still being cancelled.
PRAGMA user_version = 6;
BEGIN TRANSACTION;
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE credentials (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE documents (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
INSERT INTO "documents" VALUES('67181bb045a9d15d','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription><Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"><Executable>sh</Executable><Argument>-c</Argument><Argument>trap &quot;&quot; TERM; sleep 4</Argument></POSIXApplication></Application><WallTime xmlns="urn:gridgate:jsdl:1">PT60S</WallTime><Label xmlns="urn:gridgate:jsdl:1" name="run">7</Label></JobDescription></JobDefinition>');
CREATE TABLE events (job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, time TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:56Z','Accepted for account:ann');
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:56Z','Submitting');
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:56Z','Queued (job 2)');
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:56Z','Running (job 2)');
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:57Z','Cancelling (job 2): it was deleted on request');
INSERT INTO "events" VALUES('67181bb045a9d15d','2026-12-31T00:32:57Z','to be deleted once it has ended');
CREATE TABLE jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "jobs" VALUES('67181bb045a9d15d','{"Id":"67181bb045a9d15d","Sequence":2,"Revision":1798677175970013,"Owner":"account:ann","Account":"ann","Key":"k","Batch":{"Place":1,"Size":2},"Folder":"/srv/example/jobs/ann/67181bb045a9d15d","Queue":"batch","WallTime":60,"Accepted":"2026-12-31T00:32:56Z","Size":0,"Demand":{"Cpus":1,"WallTime":60,"NamesQueue":false,"NamesSeveralQueues":false,"Rerunnable":false,"Program":3552334052,"Category":0},"Labels":{"run":"7"},"SubState":"Cancelling","Since":"2026-12-31T00:32:57Z","Attempted":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":true,"NativeId":"2","NativeState":"running","Status":"Running","Reason":"it was deleted on request","Hosts":["n1"],"Started":"2026-12-31T00:32:56Z","Restarts":0,"HeldOnRequest":false,"Deleting":true}');
CREATE TABLE leases (account TEXT PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE leftovers (folder TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE messages (id TEXT PRIMARY KEY, address TEXT NOT NULL, due TEXT NOT NULL,
                       failure TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE notices (gathering TEXT NOT NULL, subject TEXT NOT NULL, batch TEXT NOT NULL, time TEXT NOT NULL,
                      record TEXT NOT NULL, UNIQUE (gathering, subject));
CREATE TABLE outside_jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE removals (revision INTEGER PRIMARY KEY, time TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "removals" VALUES(1798677175970011,'2026-12-31T00:32:57Z','{"Revision":1798677175970011,"ActivityID":"67181a7b7a18e775","Owner":"account:ann"}');
CREATE TABLE reservations (tag TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE service (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "service" VALUES('id','7677305c');
INSERT INTO "service" VALUES('backend','local');
INSERT INTO "service" VALUES('share_marks','{"/srv/example/jobs":[""]}');
CREATE TABLE tombstones (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "tombstones" VALUES('67181a7b7a18e775','{"Id":"67181a7b7a18e775","Account":"ann","Removed":"2026-12-31T00:32:57Z"}');
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "usage" VALUES('2026-12-31T00:32:56Z','67181a7b7a18e775','account:ann','{"ActivityID":"67181a7b7a18e775","JobID":"1","Identity":"account:ann","OwnerName":"ann","QueueName":"batch","Outcome":"Succeeded","ExitCode":0,"SubmissionTime":"2026-12-31T00:32:56Z","StartTime":"2026-12-31T00:32:56Z","EndTime":"2026-12-31T00:32:56Z","WallTime":0,"CpuCount":1,"AllocatedCpuTime":0,"CpuTime":0,"ExecutionHosts":["n1"]}');
CREATE INDEX events_by_job ON events (job);
CREATE UNIQUE INDEX usage_by_end ON usage (ended, job);
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE INDEX notices_by_gathering ON notices (gathering, time, batch);
COMMIT;

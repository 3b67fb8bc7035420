-- A store of format version 5, on the local backend, while an account cannot write its folder: a running job, a deferred
-- one, the age of the deferral, the share's marker, and a folder that could not be removed.
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE credentials (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE documents (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
INSERT INTO "documents" VALUES('94d7232f99fdd437','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1"><JobDescription><JobIdentification><JobName>sleep</JobName></JobIdentification><Application><HPCProfileApplication xmlns="http://schemas.ggf.org/jsdl/2006/07/jsdl-hpcpa"><Executable>sleep</Executable><Argument>20</Argument></HPCProfileApplication></Application></JobDescription></JobDefinition>');
INSERT INTO "documents" VALUES('94d724feeb0b6b45','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1"><JobDescription><JobIdentification><JobName>echo</JobName></JobIdentification><Application><HPCProfileApplication xmlns="http://schemas.ggf.org/jsdl/2006/07/jsdl-hpcpa"><Executable>echo</Executable><Argument>deferred</Argument></HPCProfileApplication></Application></JobDescription></JobDefinition>');
CREATE TABLE events (job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, time TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('94d7232f99fdd437','2026-12-29T22:10:06Z','Accepted for account:ann');
INSERT INTO "events" VALUES('94d7232f99fdd437','2026-12-29T22:10:06Z','Submitting');
INSERT INTO "events" VALUES('94d7232f99fdd437','2026-12-29T22:10:06Z','Queued (job 2)');
INSERT INTO "events" VALUES('94d7232f99fdd437','2026-12-29T22:10:06Z','Running (job 2)');
INSERT INTO "events" VALUES('94d724feeb0b6b45','2026-12-29T22:10:06Z','Accepted for account:ann');
INSERT INTO "events" VALUES('94d724feeb0b6b45','2026-12-29T22:10:06Z','Accepted for account:ann: cannot write in /srv/example/jobs/ann: Permission denied');
CREATE TABLE jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "jobs" VALUES('94d7232f99fdd437','{"Id":"94d7232f99fdd437","Sequence":2,"Revision":1798582205052011,"Owner":"account:ann","Account":"ann","Key":"271fe0c12a4cfd96415ec1c5c5bb9072","Folder":"/srv/example/jobs/ann/94d7232f99fdd437","Name":"sleep","Queue":"batch","Accepted":"2026-12-29T22:10:06Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"Rerunnable":false,"Program":2886942016},"SubState":"Running","Since":"2026-12-29T22:10:06Z","Attempted":true,"Copies":1,"FailedLaunches":0,"AwaitsSite":false,"HasRun":true,"NativeId":"2","NativeState":"running","Status":"Running","Hosts":["vm"],"Started":"2026-12-29T22:10:06Z","Restarts":0,"HeldOnRequest":false}');
INSERT INTO "jobs" VALUES('94d724feeb0b6b45','{"Id":"94d724feeb0b6b45","Sequence":3,"Revision":1798582205052013,"Owner":"account:ann","Account":"ann","Key":"b8122964d7ecbf9e2788dd84000c4e8b","Folder":"/srv/example/jobs/ann/94d724feeb0b6b45","Name":"echo","Queue":"batch","Accepted":"2026-12-29T22:10:06Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"Rerunnable":false,"Program":3348561302},"SubState":"Accepted","Attempted":false,"Copies":0,"FailedLaunches":0,"AwaitsSite":true,"HasRun":false,"Status":"Pending","Reason":"cannot write in /srv/example/jobs/ann: Permission denied","Restarts":0,"HeldOnRequest":false}');
CREATE TABLE leases (account TEXT PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE leftovers (folder TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "leftovers" VALUES('/srv/example/jobs/ann/94d722fc6603353d','{"Folder":"/srv/example/jobs/ann/94d722fc6603353d","Account":"ann","Sweep":false,"Since":"2026-12-29T22:10:08Z"}');
CREATE TABLE messages (id TEXT PRIMARY KEY, address TEXT NOT NULL, due TEXT NOT NULL,
                       failure TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE notices (gathering TEXT NOT NULL, subject TEXT NOT NULL, batch TEXT NOT NULL, time TEXT NOT NULL,
                      record TEXT NOT NULL, UNIQUE (gathering, subject));
CREATE TABLE outside_jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE removals (revision INTEGER PRIMARY KEY, time TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "removals" VALUES(1798582205052014,'2026-12-29T22:10:08Z','{"Revision":1798582205052014,"ActivityID":"94d722fc6603353d","Owner":"account:ann"}');
CREATE TABLE reservations (tag TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE service (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "service" VALUES('id','2ef7d6a8');
INSERT INTO "service" VALUES('backend','local');
INSERT INTO "service" VALUES('share_marks','{"/srv/example/jobs":[""]}');
INSERT INTO "service" VALUES('deferrals','[[2,"ann","",7000]]');
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "usage" VALUES('2026-12-29T22:10:06Z','94d722fc6603353d','account:ann','{"ActivityID":"94d722fc6603353d","JobID":"1","JobName":"true","Identity":"account:ann","OwnerName":"ann","QueueName":"batch","Outcome":"Succeeded","ExitCode":0,"SubmissionTime":"2026-12-29T22:10:06Z","StartTime":"2026-12-29T22:10:06Z","EndTime":"2026-12-29T22:10:06Z","WallTime":0,"CpuCount":1,"AllocatedCpuTime":0,"CpuTime":0,"ExecutionHosts":["vm"]}');
CREATE INDEX events_by_job ON events (job);
CREATE UNIQUE INDEX usage_by_end ON usage (ended, job);
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE INDEX notices_by_gathering ON notices (gathering, time, batch);
COMMIT;

-- A store of format version 4, on Slurm: a job with its usage, a stuck one, one that has yielded for it, a closed host, a
-- notice and an undelivered message.
PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "cases" VALUES('ed346a55d5c7dff0','{"Key":"ed346a55d5c7dff0","Raised":"TooMuchTime","Attempts":0,"Told":["TooMuchTime"]}');
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "closures" VALUES('n1','{"Host":{"Name":"n1","Queues":["batch","short"],"NativeState":"mixed"},"Diagnosis":"MemoryFloor","Evidence":"jobs have reserved all but 56 MiB of its memory, and the floor is 100 MiB","Since":1798278388633}');
CREATE TABLE credentials (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE documents (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
INSERT INTO "documents" VALUES('ed3469802a9c0225','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:p="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix" xmlns:x="urn:gridgate:jsdl:1" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1">
  <JobDescription>
    <JobIdentification><JobProject>p1</JobProject></JobIdentification>
    <Application>
      <p:POSIXApplication>
        <p:Executable>/bin/sh</p:Executable>
        <p:Argument>-c</p:Argument><p:Argument>true</p:Argument>
        
      </p:POSIXApplication>
    </Application>
    <Resources></Resources>
    
  </JobDescription>
</JobDefinition>');
INSERT INTO "documents" VALUES('ed346a55d5c7dff0','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:p="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix" xmlns:x="urn:gridgate:jsdl:1" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1">
  <JobDescription>
    <JobIdentification></JobIdentification>
    <Application>
      <p:POSIXApplication>
        <p:Executable>true</p:Executable>
        
        
      </p:POSIXApplication>
    </Application>
    <Resources></Resources>
    
  <WallTime xmlns="urn:gridgate:jsdl:1">PT3600S</WallTime><Queue xmlns="urn:gridgate:jsdl:1">short</Queue><Notify xmlns="urn:gridgate:jsdl:1">https://hooks.invalid/a</Notify></JobDescription>
</JobDefinition>');
INSERT INTO "documents" VALUES('ed346b67e7d815a6','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:p="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix" xmlns:x="urn:gridgate:jsdl:1" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1">
  <JobDescription>
    <JobIdentification></JobIdentification>
    <Application>
      <p:POSIXApplication>
        <p:Executable>/bin/sh</p:Executable>
        <p:Argument>-c</p:Argument><p:Argument>:&#10;            { until [ -e /scratch/gate3.opened ] || [ ! -d /scratch ]; do sleep 0.1; done; } &amp;&#10;            echo $$ $! &gt;&gt;/scratch/gate4.entries&#10;            until wait; do :; done&#10;            until [ -e /scratch/gate3.opened ] || [ ! -d /scratch ]; do sleep 0.1; done # a scheduler may end the child a moment before the shell&#10;            echo $$ &gt;&gt;/scratch/gate5.exits&#10;            :</p:Argument>
        
      </p:POSIXApplication>
    </Application>
    <Resources





></Resources>
    
  <Rerunnable xmlns="urn:gridgate:jsdl:1">true</Rerunnable></JobDescription>
</JobDefinition>');
INSERT INTO "documents" VALUES('ed346c291cc9619d','<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl" xmlns:p="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix" xmlns:x="urn:gridgate:jsdl:1" xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/" xmlns:wsa="http://www.w3.org/2005/08/addressing" xmlns:bes="http://schemas.ggf.org/bes/2006/08/bes-factory" xmlns:ctl="urn:gridgate:control:1" xmlns:ardl="urn:gridgate:ardl:1">
  <JobDescription>
    <JobIdentification></JobIdentification>
    <Application>
      <p:POSIXApplication>
        <p:Executable>/bin/sh</p:Executable>
        <p:Argument>-c</p:Argument><p:Argument>:&#10;            { until [ -e /scratch/gate6.opened ] || [ ! -d /scratch ]; do sleep 0.1; done; } &amp;&#10;            echo $$ $! &gt;&gt;/scratch/gate7.entries&#10;            until wait; do :; done&#10;            until [ -e /scratch/gate6.opened ] || [ ! -d /scratch ]; do sleep 0.1; done # a scheduler may end the child a moment before the shell&#10;            echo $$ &gt;&gt;/scratch/gate8.exits&#10;            :</p:Argument>
        
      </p:POSIXApplication>
    </Application>
    <Resources





><TotalPhysicalMemory xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><Exact xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl">4236247040</Exact></TotalPhysicalMemory></Resources>
    
  <Notify xmlns="urn:gridgate:jsdl:1">https://hooks.invalid/b</Notify></JobDescription>
</JobDefinition>');
CREATE TABLE events (job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, time TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('ed3469802a9c0225','2026-12-26T09:46:21Z','Accepted for account:ann');
INSERT INTO "events" VALUES('ed3469802a9c0225','2026-12-26T09:46:21Z','Submitting');
INSERT INTO "events" VALUES('ed3469802a9c0225','2026-12-26T09:46:21Z','Queued (job 1)');
INSERT INTO "events" VALUES('ed3469802a9c0225','2026-12-26T09:46:22Z','Ended, Succeeded, exit code 0 (job 1)');
INSERT INTO "events" VALUES('ed346a55d5c7dff0','2026-12-26T09:46:22Z','Accepted for account:ann');
INSERT INTO "events" VALUES('ed346a55d5c7dff0','2026-12-26T09:46:22Z','Submitting');
INSERT INTO "events" VALUES('ed346a55d5c7dff0','2026-12-26T09:46:22Z','Queued (job 2)');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:22Z','Accepted for account:ann');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:22Z','Submitting');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:22Z','Queued (job 3)');
INSERT INTO "events" VALUES('ed346a55d5c7dff0','2026-12-26T09:46:23Z','stuck, TooMuchTime: asks for 60 minutes; queue short allows 10');
INSERT INTO "events" VALUES('ed346a55d5c7dff0','2026-12-26T09:46:23Z','alarm: TooMuchTime goes to 1 recipient');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:23Z','Running (job 3)');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:23Z','yield: asked for, with 0s to checkpoint, until activity ed346a55d5c7dff0 starts');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:23Z','yield: the scheduler is asked to take it back');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:23Z','yield: the scheduler is requeuing it');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:23Z','Held (job 3): job requeued in held state');
INSERT INTO "events" VALUES('ed346b67e7d815a6','2026-12-26T09:46:24Z','yield: it has nothing allocated');
INSERT INTO "events" VALUES('ed346c291cc9619d','2026-12-26T09:46:27Z','Accepted for account:ann');
INSERT INTO "events" VALUES('ed346c291cc9619d','2026-12-26T09:46:27Z','Submitting');
INSERT INTO "events" VALUES('ed346c291cc9619d','2026-12-26T09:46:27Z','Queued (job 4)');
INSERT INTO "events" VALUES('ed346c291cc9619d','2026-12-26T09:46:28Z','Running (job 4)');
CREATE TABLE jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "jobs" VALUES('ed3469802a9c0225','{"Id":"ed3469802a9c0225","Sequence":1,"Revision":1798278381348005,"Owner":"account:ann","Account":"ann","Key":"437dbdf847398a8c5fc1aaa96fbca84b","Folder":"/var/lib/gridgate/jobs/ann/ed3469802a9c0225","Project":"p1","Queue":"batch","Accepted":"2026-12-26T09:46:21Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"Rerunnable":false,"Program":2600321025},"SubState":"Ended","Since":"2026-12-26T09:46:22Z","Attempted":true,"HasRun":true,"NativeId":"1","NativeState":"COMPLETED","Status":"Done","Hosts":["n1"],"Started":"2026-12-26T09:46:22Z","Ended":"2026-12-26T09:46:22Z","Outcome":"Succeeded","ExitCode":0,"CpuTime":0,"Restarts":0,"HeldOnRequest":false}');
INSERT INTO "jobs" VALUES('ed346a55d5c7dff0','{"Id":"ed346a55d5c7dff0","Sequence":2,"Revision":1798278381348015,"Owner":"account:ann","Account":"ann","Key":"106d8e8847cf21bfaf1acff5575272cf","Folder":"/var/lib/gridgate/jobs/ann/ed346a55d5c7dff0","Queue":"short","WallTime":3600,"Accepted":"2026-12-26T09:46:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":true,"Rerunnable":false,"Program":4231765282},"Notify":["https://hooks.invalid/a"],"SubState":"Queued","Since":"2026-12-26T09:46:22Z","Attempted":true,"HasRun":false,"NativeId":"2","NativeState":"PENDING","Status":"Pending","Reason":"PartitionTimeLimit","Restarts":0,"HeldOnRequest":false,"Diagnosis":"TooMuchTime"}');
INSERT INTO "jobs" VALUES('ed346b67e7d815a6','{"Id":"ed346b67e7d815a6","Sequence":3,"Revision":1798278381348021,"Owner":"account:ann","Account":"ann","Key":"e80b28add69afd599b376dd4c790f846","Folder":"/var/lib/gridgate/jobs/ann/ed346b67e7d815a6","Queue":"batch","Accepted":"2026-12-26T09:46:22Z","Size":0,"Demand":{"Cpus":1,"NamesQueue":false,"Rerunnable":true,"Program":2128002212},"SubState":"Held","Since":"2026-12-26T09:46:23Z","Attempted":true,"HasRun":true,"NativeId":"3","NativeState":"PENDING","Status":"Pending","Reason":"job requeued in held state","Started":"2026-12-26T09:46:23Z","Restarts":0,"EarlierRuns":0,"LeftHosts":"2026-12-26T09:46:23Z","HeldOnRequest":false,"Yield":{"Grace":0,"For":"ed346a55d5c7dff0","ReturnsAtOnce":false,"Stage":"Held","Changed":"2026-12-26T09:46:24Z"}}');
INSERT INTO "jobs" VALUES('ed346c291cc9619d','{"Id":"ed346c291cc9619d","Sequence":4,"Revision":1798278381348026,"Owner":"account:ann","Account":"ann","Key":"3adebe6dbb5f7109b934338b122252e9","Folder":"/var/lib/gridgate/jobs/ann/ed346c291cc9619d","Queue":"batch","Accepted":"2026-12-26T09:46:27Z","Size":0,"Demand":{"Cpus":1,"Memory":4236247040,"NamesQueue":false,"Rerunnable":false,"Program":719437102},"Notify":["https://hooks.invalid/b"],"SubState":"Running","Since":"2026-12-26T09:46:28Z","Attempted":true,"HasRun":true,"NativeId":"4","NativeState":"RUNNING","Status":"Running","Hosts":["n1"],"Started":"2026-12-26T09:46:28Z","Restarts":0,"HeldOnRequest":false}');
CREATE TABLE leases (account TEXT PRIMARY KEY, identity TEXT NOT NULL);
CREATE TABLE messages (id TEXT PRIMARY KEY, address TEXT NOT NULL, due TEXT NOT NULL,
                       failure TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "messages" VALUES('1740196f611299a60e5a8aa3e48bf9fd','https://hooks.invalid/a','2026-12-26T09:46:29Z','https://hooks.invalid: it answered with status 503','{"Id":"1740196f611299a60e5a8aa3e48bf9fd","Address":"https://hooks.invalid/a","Kind":"Stuck","Cause":"TooMuchTime","Time":"2026-12-26T09:46:27Z","Items":[{"Time":"2026-12-26T09:46:23Z","ActivityID":"ed346a55d5c7dff0","JobID":"2","OwnerName":"ann","ActivityState":"Pending","SubState":"Queued","Diagnosis":"TooMuchTime","Text":"asks for 60 minutes; queue short allows 10","Advice":"Ask for less, or use queue batch."}],"Attempts":1,"Failure":"https://hooks.invalid: it answered with status 503"}');
CREATE TABLE notices (gathering TEXT NOT NULL, subject TEXT NOT NULL, batch TEXT NOT NULL, time TEXT NOT NULL,
                      record TEXT NOT NULL, UNIQUE (gathering, subject));
INSERT INTO "notices" VALUES('StateChanged Running https://hooks.invalid/b','ed346c291cc9619d','https://hooks.invalid/b','2026-12-26T09:46:28Z','{"Address":"https://hooks.invalid/b","Kind":"StateChanged","Cause":"Running","Item":{"Time":"2026-12-26T09:46:28Z","ActivityID":"ed346c291cc9619d","JobID":"4","OwnerName":"ann","ActivityState":"Running","SubState":"Running"}}');
CREATE TABLE outside_jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE removals (revision INTEGER PRIMARY KEY, time TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE reservations (tag TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE service (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "service" VALUES('id','f8c709e3');
INSERT INTO "service" VALUES('backend','slurm');
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL);
INSERT INTO "usage" VALUES('2026-12-26T09:46:22Z','ed3469802a9c0225','account:ann','{"ActivityID":"ed3469802a9c0225","JobID":"1","Identity":"account:ann","OwnerName":"ann","Project":"p1","QueueName":"batch","Outcome":"Succeeded","ExitCode":0,"SubmissionTime":"2026-12-26T09:46:21Z","StartTime":"2026-12-26T09:46:22Z","EndTime":"2026-12-26T09:46:22Z","WallTime":0,"CpuCount":1,"AllocatedCpuTime":0,"CpuTime":0,"ExecutionHosts":["n1"]}');
CREATE INDEX events_by_job ON events (job);
CREATE UNIQUE INDEX usage_by_end ON usage (ended, job);
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE INDEX notices_by_gathering ON notices (gathering, time, batch);
COMMIT;

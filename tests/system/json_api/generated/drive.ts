// Calls every operation through the generated client, and prints the name of each. The compiler holds each request and
// each use of a reply to the types that were generated.
import { ok } from "@oazapfts/runtime";
import * as generated from "./client.js";

const gate = new Proxy({ ...generated }, {
    get(operations, name: keyof typeof generated) {
        console.log(name);
        return operations[name];
    },
});

function expect<T>(actual: T, expected: T): void {
    if (actual !== expected) throw new Error(`expected ${expected}, but got ${actual}`);
}

async function submit(job: generated.Job): Promise<string> {
    const made = await ok(gate.submitJobs(job));
    if (!("JobStatus" in made) || !made.ActivityID) throw new Error("the reply is no JobInfo");
    return made.ActivityID;
}

async function reaches(id: string, state: generated.JobInfo["SubState"]): Promise<void> {
    while ((await ok(gate.getJob(id))).SubState !== state) await new Promise((done) => setTimeout(done, 50));
}

async function moveFiles(): Promise<void> {
    const job: generated.Job = {
        Executable: "/bin/cat", Arguments: ["in/put"], Inputs: [{ Name: "in/put" }], Memory: "64MiB", WallTime: 600,
        Labels: { run: "7" },
    };
    expect((await ok(gate.tryJobs(job))).Backend, "local");
    const id = await submit(job);
    expect((await gate.putJobFile(id, "in/put", new Blob(["hello"]))).status, 201);
    expect((await ok(gate.getJob(id, { wait: 60 }))).Outcome, "Succeeded");
    // This client reads a body as text wherever the errors are JSON.
    expect(String(await ok(gate.getJobStdout(id))), "hello");
    expect((await gate.getJobStderr(id)).status, 200);
    expect(String(await ok(gate.getJobFile(id, "in/put"))), "hello");
    expect(String(await ok(gate.getJobArchive(id, { folder: "in" }))).includes("ustar"), true);
    expect((await gate.deleteJobFile(id, "in/put")).status, 204);
    expect((await gate.getJobScript(id)).status, 200);
    expect(String(await ok(gate.getJobJsdl(id))).includes("in/put"), true);
    expect((await ok(gate.getJobLog(id))).Event.length > 1, true);
    expect((await ok(gate.listJobs({ label: ["run=7", "run=8"], changedsince: "" }))).JobInfo[0].ActivityID, id);
    expect((await ok(gate.deleteJob(id))).Deleting, true);
    expect((await ok(gate.getUsage())).Usage[0].ActivityID, id);
}

async function control(): Promise<void> {
    const sleep = { Executable: "/bin/sleep", Arguments: ["600"], Rerunnable: true };
    const running = await submit(sleep);
    await reaches(running, "Running");
    const made = await ok(gate.submitJobs({ Jobs: [sleep, sleep] }, { idempotencyKey: "pair" }));
    const waiting = "JobInfo" in made ? made.JobInfo.map((job) => job.ActivityID ?? "") : [];
    expect((await ok(gate.holdJob(waiting[0]))).SubState, "Held");
    await ok(gate.releaseJob(waiting[0]));
    expect((await ok(gate.suspendJob(running))).SubState, "Suspended");
    expect((await ok(gate.resumeJob(running))).SubState, "Running");
    expect((await ok(gate.explainJob(running))).Diagnosis, "Healthy");
    const refused = await gate.holdJob(running);
    expect<number>(refused.status, 409);
    expect((refused.data as generated.Error).Code, "WrongState");
    expect((await ok(gate.actOnJobs({ Action: "Cancel", IDs: waiting }))).Results.length, 2);
    await ok(gate.yieldJob(running, { Grace: 0 }));
    await reaches(running, "Held");
    await ok(gate.cancelJob(running));
    await reaches(running, "Ended");
    const again = await ok(gate.rerunJob(running, { Failed: true }));
    expect(again.RerunOf, running);
    await ok(gate.cancelJob(again.ActivityID ?? ""));
    await reaches(again.ActivityID ?? "", "Ended");
}

async function reserve(): Promise<void> {
    const asked = { Label: "class", StartTime: "2099-03-04T10:00:00Z", Duration: "90m", Slots: 1 };
    expect((await ok(gate.tryReservation(asked))).Backend, "local");
    const name = (await ok(gate.makeReservation(asked))).ReservationName ?? "";
    expect((await ok(gate.getReservation(name))).EndTime, "2099-03-04T11:30:00Z");
    expect((await ok(gate.listReservations({ state: ["Waiting"] }))).ReservationInfo[0].Label, "class");
    expect((await ok(gate.changeReservation(name, { Duration: 7200 }))).EndTime, "2099-03-04T12:00:00Z");
    const span = { $from: "2099-03-05T10:00:00Z", until: "2099-03-05T12:00:00Z" };
    expect((await ok(gate.getAvailability({ slots: 1, duration: 60, ...span }))).Windows[0].EndTime, span.until);
    expect((await ok(gate.findAvailability(asked, span))).Windows[0].StartTime, span.$from);
    expect((await ok(gate.estimateStart({ Executable: "/bin/true" }))).WaitingJobs, 0);
    expect((await ok(gate.cancelReservation(name, { force: true }))).State, "Cancelled");
}

// A personal service has no bans or pools, and says so.
async function administer(): Promise<void> {
    expect((await ok(gate.drain({ Queues: ["batch"] }))).DrainedQueues?.[0], "batch");
    expect((await ok(gate.resume({ Queues: ["batch"] }))).DrainedQueues, undefined);
    expect((await ok(gate.reload())).NeedsRestart.length, 0);
    expect<number>((await gate.backUp()).status, 200);
    const name = { Name: "user:bob" };
    for (const reply of [gate.listBans(), gate.ban(name), gate.unban(name), gate.listLeases(), gate.freeLease(name)])
        expect<number>((await reply).status, 422);
}

async function delegate(): Promise<void> {
    const expiry = "2099-03-04T10:00:00Z";
    expect((await ok(gate.requestProxy())).Request?.startsWith("-----BEGIN CERTIFICATE REQUEST"), true);
    await ok(gate.delegate({ Token: "opaque", TokenExpiry: expiry }));
    expect((await ok(gate.getDelegation())).TokenExpiry, expiry);
    expect((await ok(gate.removeDelegation())).TokenExpiry, undefined);
}

async function browse(): Promise<void> {
    const id = await submit({ Executable: "/bin/true", Name: "sought", Hold: true });
    expect((await ok(gate.searchJobs({ text: "held sought", limit: 1 }))).JobInfo[0].ActivityID, id);
    expect((await ok(gate.getHistory({ span: "hour" }))).Step, 60);
    expect((await ok(gate.getUsageTotals())).Totals[0].Jobs > 0, true);
    const link = { "Gridgate-Link": (await ok(gate.makeLink())).Ticket };
    const session = { "Gridgate-Session": (await ok(gate.signIn({ headers: link }))).Ticket };
    await ok(gate.signOut({ headers: session }));
}

export async function drive(token: string): Promise<void> {
    generated.defaults.headers = { Authorization: `Bearer ${token}` };
    expect((await ok(gate.getCaller())).Limits.JobsInRequest, 10000);
    expect((await ok(gate.listHosts())).HostInfo[0].CpuCount, 1);
    expect((await ok(gate.listQueues())).QueueInfo[0].IsDefault, true);
    expect((await ok(gate.getHealth())).Mode, "report");
    expect(typeof (await ok(gate.getDashboardPass())).Pass, "string");
    expect((await ok(gate.drain())).Accepting, false);
    expect((await ok(gate.resume())).Accepting, true);
    // This client reads a body to its end, so of the stream it can use only a refusal.
    expect<number>((await gate.followJobs({ lastEventId: "none" })).status, 400);
    await moveFiles();
    await control();
    await reserve();
    await administer();
    await delegate();
    await browse();
}

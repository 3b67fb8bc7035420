// The page of one job or sweep.
import {actionButtons} from "./actions.js";
import {may} from "./caller.js";
import {clearFiles, updateFiles} from "./files.js";
import {clearJobs, stateTag, updateJobs} from "./jobs.js";
import {element, faint, show, table, tag, terms} from "./page.js";
import {jobLink, link, place} from "./place.js";
import {Refusal, getJson, jobRoute, query, request} from "./service.js";
import {counted, duration, idOf, membersByState, number, size, spaced, stateOf, time, withLocalTimes} from "./words.js";

export const pause = 2000;

const OUTSIDE = "gridgate did not submit this job.";
const PRINTED = "it printed: ";
const DEPENDENTS_ARE_KEPT_FOR = 60e3;

let isDrawn;
let dependents;  // of the job and of its sweep. Each is a search that reads all later jobs, and so is seldom repeated.
let script;  // with the state in which it was asked for, since it changes when the job is submitted

const sweepOf = (id) => id.includes("_") && id.split("_")[0];
const drawTrail = (sweep) => show("trail", link({}, "All jobs"), sweep && [" › sweep ", jobLink(sweep)]);

export function enter() {
  [isDrawn, dependents, script] = [false, undefined, undefined];
  drawTrail();
  show("job-title", place().job);
  show("why", faint("Loading…"));
  for (const part of ["job-actions", "relations"]) show(part);
  clearJobs();
  clearFiles();
}

export function fail(error) {
  if (error.status === 404) show("job-actions");
  if (!isDrawn) show("why", faint(`This job cannot be shown: ${error instanceof Refusal ? error.message : "gridgate is not answering"}.`));
}

function drawWhy(why) {
  const [finding, ...more] = [...why.Evidence, why.Repair].filter(Boolean);
  const printed = more.filter((line) => line.startsWith(PRINTED)).map((line) => line.slice(PRINTED.length));
  const notes = more.filter((line) => !line.startsWith(PRINTED)).map((line) => element("li", {}, withLocalTimes(line)));
  const isBad = why.Stuck || ["Failed", "OutOfMemory", "OutOfTime", "MissingProgram"].includes(why.Diagnosis);
  show("why", element("p", {}, tag(spaced(why.Diagnosis) + (why.Stuck ? ", stuck" : ""), isBad ? "bad" : ""), " ", withLocalTimes(finding)),
    notes.length > 0 && element("ul", {}, notes),
    printed.length > 0 && element("pre", {class: "wraps"}, printed.join("\n")),
    element("p", {}, element("strong", {}, withLocalTimes(why.Advice))));
}

function drawRelations(job) {
  const links = (ids) => ids?.length > 0 && ids.flatMap((id) => [jobLink(id), " "]);
  const needing = (id) => {
    const later = dependents?.found?.get(id);
    const more = later?.Total > later?.JobInfo.length && link({needs: id}, `all ${number(later.Total)}`);
    return later?.Total > 0 && [...links(later.JobInfo.map(idOf)), more];
  };
  const states = job.Members && membersByState(job).flatMap(([name, count]) => {
    const [words, tone] = stateOf({SubState: name});
    return [link({job: idOf(job), q: name}, tag(`${words}: ${number(count)}`, tone)), " "];
  });
  show("relations", terms([
    ["Members", states], ["Starts after the success of", links(job.After)], ["Starts after the end of", links(job.AfterAny)],
    ["Needed by", needing(idOf(job))], ["Its sweep is needed by", needing(sweepOf(idOf(job)))],
    ["A rerun of", job.RerunOf && jobLink(job.RerunOf)],
  ]));
}

function drawDetails(job) {
  const asked = [job.RequestedCpus && counted(job.RequestedCpus, "CPU"), job.RequestedHosts && counted(job.RequestedHosts, "host"),
    job.RequestedGpus && counted(job.RequestedGpus, `${job.RequestedGpuModel ?? ""} GPU`.trim()), size(job.RequestedMemory),
    duration(job.RequestedWallTime)];
  show("details", terms([
    ["State", stateOf(job)[0]], ["Because", !job.Members && withLocalTimes(job.Reason)], ["Exit code", job.ExitCode], ["Signal", job.Signal],
    ["Description", job.Description], ["Id in the scheduler", job.JobID], ["Account", job.OwnerName], ["Identity", job.Identity],
    ["VO", job.Vo], ["Project", job.Project], ["Queue", job.QueueName], ["Reservation", job.ReservationID],
    ["Asked for", asked.filter(Boolean).join(", ")], ["Hosts", job.ExecutionHosts?.join(", ")],
    ["Submitted", time(job.SubmissionTime)], ["Started", time(job.StartTime)], ["Ended", time(job.EndTime)],
    ["Expected to start", !job.StartTime && time(job.EstStartTime)], ["Expected to end", time(job.EstEndTime)],
    ["CPU time used", duration(job.CpuTime)], ["Memory used", size(job.MemUsage)], ["Kept until", time(job.ExpiryTime)],
    ["Labels", Object.entries(job.Labels ?? {}).map((pair) => pair.join("=")).join(", ")],
  ]));
}

// The rest of the page does not wait for these two. A reply that comes after the reader has moved on is dropped.
function fetchSlowParts(job) {
  const id = job.ActivityID;
  if (!(Date.now() - dependents?.asked < DEPENDENTS_ARE_KEPT_FOR)) {
    const mine = dependents = {asked: Date.now(), found: dependents?.found};
    const find = async (needed) => [needed, await getJson(`search?${query({dependson: needed, ascending: true, limit: 10})}`)];
    Promise.all([id, sweepOf(id)].filter(Boolean).map(find)).then((found) => {
      mine.found = new Map(found);
      if (mine === dependents) drawRelations(job);
    }, () => mine.asked = 0);
  }
  if (script?.state === job.SubState) return;
  const asked = script = {state: job.SubState};
  request(jobRoute(id, "script")).then((reply) => reply.text()).catch((error) => {
    asked.state = undefined;
    return error.message;
  }).then((text) => asked === script && show("script", text));
}

export async function update(signal) {
  const why = await getJson(jobRoute(place().job, "why"), signal);
  const id = idOf(why);  // the address may have had the scheduler's
  const isOurs = "ActivityID" in why;
  const [listing, log] = await Promise.all([
    getJson(`jobs?${query({name: id})}`, signal), isOurs ? getJson(jobRoute(id, "events"), signal) : {Event: []},
  ]);
  const job = listing.JobInfo.find((each) => idOf(each) === id) ?? why;

  if (!isDrawn) show("script", isOurs ? "Loading…" : OUTSIDE);
  isDrawn = true;
  drawTrail(isOurs && sweepOf(id));
  show("job-title", job.JobName, " ", element("span", {class: "id faint"}, id), " ", stateTag(job));
  show("job-actions", actionButtons([job]));
  drawWhy(why);
  drawRelations(job);
  drawDetails(job);
  show("events", table(log.Event, [
    {name: "Time", cell: (event) => time(event.Time)}, {name: "What", class: "wraps", cell: (event) => withLocalTimes(event.Text)},
  ], {empty: isOurs ? "A member's own events begin when it is submitted." : OUTSIDE}));
  if (isOurs) fetchSlowParts(job);

  const hasFiles = isOurs && !job.Members && may("ReadFiles");
  if (hasFiles) await updateFiles(id, signal);
  if (job.Members) await updateJobs(signal, id);
  return {listings: [listing], parts: ["details", hasFiles && "files", job.Members && "sweep"]};
}

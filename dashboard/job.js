// One job's page.
import {stateTag} from "./jobs.js";
import {duration, element, show, size, table, tag, time} from "./page.js";
import {getJson, getText, idOf} from "./service.js";

const OUTSIDE = "gridgate did not submit this job.";

function wordsFor(name, value) {
  if (name === "CpuTime") return duration(value);
  if (name === "MemUsage") return size(value);
  return name.endsWith("Time") ? time(value) : [value].flat().join(", ");
}

export function clearJob(id) {
  show("job-title", id);
  for (const part of ["why", "details", "events", "script"]) show(part);
}

// Gives the listing, for its time. Nothing is drawn if the reader has moved on meanwhile.
export async function updateJob(id, isStillWanted) {
  const route = (part) => `jobs/${encodeURIComponent(id)}/${part}`;
  const why = await getJson(route("why"));
  const isOurs = "ActivityID" in why;
  id = idOf(why);  // the address may have had the scheduler's
  const [listing, log, script] = await Promise.all([
    getJson(`jobs?name=${encodeURIComponent(id)}`),
    isOurs ? getJson(route("events")) : {Event: []},
    isOurs ? getText(route("script")).catch((error) => error.message) : OUTSIDE,
  ]);
  if (!isStillWanted()) return listing;
  const job = listing.JobInfo.find((each) => idOf(each) === id) ?? {};

  show("job-title", job.JobName ? `${job.JobName} ` : "", element("span", {className: "id faint"}, id), " ", stateTag(job));
  show("why", element("p", {}, tag(why.Diagnosis + (why.Stuck ? ", stuck" : ""), why.Stuck ? "bad" : ""), " ", why.Evidence[0]),
    element("ul", {}, ...[...why.Evidence.slice(1), why.Repair].filter(Boolean).map((line) => element("li", {}, line))),
    element("p", {}, element("strong", {}, why.Advice)));
  show("details", ...Object.entries(job).flatMap(([name, value]) =>
    [element("dt", {}, name), element("dd", {}, wordsFor(name, value))]));
  show("events", table(log.Event, {"Time": (event) => time(event.Time), "What": (event) => event.Text},
    isOurs ? "A member's own events begin when it is submitted." : OUTSIDE));
  show("script", script);
  return listing;
}

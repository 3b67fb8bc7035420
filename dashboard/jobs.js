// The list of jobs, newest first, searched and paged in the browser.
import {byId, element, inNaturalOrder, jobLink, matcher, number, show, table, tag, time} from "./page.js";
import {JobCopy, idOf} from "./service.js";

const PAGE = 25;
const TONES = {Running: "busy", Succeeded: "good", Failed: "bad", TimedOut: "bad", OutOfMemory: "bad", NodeFailed: "bad",
  Refused: "bad", StagingFailed: "bad", NotRun: "bad", Lost: "bad"};

const copy = new JobCopy();
let first = 0;

const stateOf = (job) => job.Outcome ?? job.SubState ?? job.JobStatus;
const sweepOf = (job) => idOf(job).split("_")[0];
const compare = (left = "", right = "") => Number(left > right) - Number(left < right);

export const stateTag = (job) => tag(stateOf(job), TONES[stateOf(job)] ?? "");

// Gives the jobs that are shown.
function draw() {
  const matches = matcher(byId("job-search").value);
  const found = [...copy.jobs.values()].filter((job) => matches([job.ActivityID, job.JobID, job.JobName, job.OwnerName,
    job.QueueName, job.JobStatus, stateOf(job), job.Diagnosis, job.ExecutionHosts, job.ReservationID]));
  found.sort((left, right) => compare(right.SubmissionTime, left.SubmissionTime) ||
    compare(sweepOf(right), sweepOf(left)) || inNaturalOrder(idOf(left), idOf(right)));
  first = Math.max(Math.min(first, PAGE * Math.floor((found.length - 1) / PAGE)), 0);
  const shown = found.slice(first, first + PAGE);
  show("job-range", found.length > 0 ? `${number(first + 1)} to ${number(first + shown.length)} of ${number(found.length)}` : "");
  byId("newer").disabled = first === 0;
  byId("older").disabled = first + PAGE >= found.length;
  show("jobs", table(shown, {
    "Id": (job) => jobLink(idOf(job)),
    "Name": (job) => element("span", {className: "clipped"}, job.JobName),
    "Owner": (job) => job.OwnerName,
    "Queue": (job) => job.QueueName,
    "State": stateTag,
    "Diagnosis": (job) => job.Diagnosis,
    "Submitted": (job) => time(job.SubmissionTime),
  }, copy.jobs.size > 0 ? "No job matches." : "There are none."));
  return shown;
}

export async function updateJobs() {
  await copy.update();
  await copy.refresh(draw());
  draw();
}

function turnTo(position) {
  first = position;
  draw();
}

byId("job-search").addEventListener("input", () => turnTo(0));
byId("newer").addEventListener("click", () => turnTo(first - PAGE));
byId("older").addEventListener("click", () => turnTo(first + PAGE));

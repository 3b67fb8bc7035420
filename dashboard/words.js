// Values in words. Every time is in the browser's own zone.

export const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

export const number = (value) => value?.toLocaleString(undefined, {maximumFractionDigits: 1});

export const counted = (value, thing) => `${number(value)} ${thing}${value === 1 ? "" : "s"}`;

export const inNaturalOrder = new Intl.Collator(undefined, {numeric: true}).compare;

export const time = (value, style = "medium") =>
  value && new Date(value).toLocaleString([], {dateStyle: "medium", timeStyle: style});

// For the service's own sentences, which have their times in UTC.
export const withLocalTimes = (text) => text?.replaceAll(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, (utc) => time(utc));

// As a form's field for a date and time has it.
export function fieldTime(moment) {
  const date = new Date(moment);
  return new Date(date - date.getTimezoneOffset() * 60e3).toISOString().slice(0, 16);
}

export const utcTime = (moment) => new Date(moment).toISOString().replace(/\.\d+Z$/, "Z");

export function duration(seconds) {
  if (seconds === undefined) return "";
  const parts = [[86400, Infinity, "d"], [3600, 24, "h"], [60, 60, "m"], [1, 60, "s"]]
    .map(([length, most, unit]) => [Math.floor(seconds / length) % most, unit]).filter(([count]) => count > 0);
  return parts.slice(0, 2).map((part) => part.join("")).join(" ") || "0s";
}

export function size(bytes) {
  if (bytes === undefined) return "";
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 5);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

// "WaitingForGpus" becomes "Waiting for GPUs".
export const spaced = (name) => name?.replaceAll(/(?<=.)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
  .replaceAll(/\b[cg]pu/g, (word) => word.toUpperCase());

export const idOf = (job) => job.ActivityID ?? job.JobID;

// The words and the tone for each outcome, sub-state and status.
const STATES = {
  Accepted: ["Waiting in gridgate"], AwaitingFiles: ["Waiting for uploads"], StagingIn: ["Waiting for inputs"],
  Submitting: ["Waiting, being submitted"], Queued: ["Waiting in the queue"], Pending: ["Waiting in the queue"],
  Held: ["Held"], Running: ["Running", "busy"], Suspended: ["Suspended"], StagingOut: ["Sending its outputs", "busy"],
  Cancelling: ["Cancelling"], Cancelled: ["Cancelled"], Done: ["Done"], Unknown: ["Unknown"],
  Succeeded: ["Succeeded", "good"], Failed: ["Failed", "bad"], TimedOut: ["Failed: out of time", "bad"],
  OutOfMemory: ["Failed: out of memory", "bad"], NodeFailed: ["Failed with its host", "bad"],
  Refused: ["Refused by the scheduler", "bad"], StagingFailed: ["Failed to move its files", "bad"],
  NotRun: ["Failed: never ran", "bad"], Lost: ["Lost", "bad"],
};

// A job has several states, each for another kind of program. This is the one that says most.
export function stateOf(job) {
  const name = job.Outcome ?? job.SubState ?? job.JobStatus;
  return job.Deleting ? ["Being deleted"] : STATES[name] ?? [spaced(name)];
}

// Pairs of a state's name and a count, from a sweep's Reason, such as "a sweep of 9: 7 Running, 2 TimedOut". Every kind of
// failure counts as Failed, as it does in a search.
export function membersByState(sweep) {
  const counts = new Map();
  for (const [, count, given] of sweep.Reason?.matchAll(/(\d+) ([A-Z]\w+)/g) ?? []) {
    const name = STATES[given]?.[1] === "bad" ? "Failed" : given;
    counts.set(name, (counts.get(name) ?? 0) + Number(count));
  }
  return [...counts];
}

// What the reader can do to jobs. The service checks every right again; this only leaves out what it would refuse.
import {may} from "./caller.js";
import {button, tell} from "./page.js";
import {addressOf, place} from "./place.js";
import {explain, jobRoute, newKey, send} from "./service.js";
import {counted, idOf, membersByState} from "./words.js";

const isEnded = (job) => job.SubState === "Ended";
const isMember = (job) => job.ActivityID.includes("_");
const isIn = (...states) => (job) =>
  states.includes(job.SubState) || (job.Members && membersByState(job).some(([state]) => states.includes(state)));

// `warning` is for an action that cannot be undone.
const ACTIONS = [
  {name: "Hold", done: "Held", right: "Modify", fits: isIn("Accepted", "Queued")},
  {name: "Release", done: "Released", right: "Modify", fits: isIn("Held")},
  {name: "Cancel", done: "Cancelled", right: "Cancel", fits: (job) => !isEnded(job), warning: ""},
  {name: "Rerun", done: "Submitted again:", right: "Submit", fits: isEnded, perform: (ids) => rerun(ids, false)},
  {
    name: "Rerun the failed", done: "Submitted again:", right: "Submit", perform: (ids) => rerun(ids, true),
    fits: (job) => job.Members && job.Outcome === "Failed",
  },
  {name: "Delete", done: "Deleted", right: "Cancel", fits: (job) => !isMember(job), warning: " The files go too."},
];

// Each of these two gives, for each id, an object with its JobInfo or its Error.
const control = async (ids, name) => (await send("POST", "jobs/actions", {Action: name, IDs: ids})).Results;

const rerun = (ids, onlyFailed) => Promise.all(ids.map((id) =>
  send("POST", jobRoute(id, "rerun"), {Failed: onlyFailed}, newKey())
    .then((job) => ({JobInfo: job}), (error) => ({ActivityID: id, Error: {Error: explain(error)}}))));

async function act({name, done, warning, perform = control}, ids) {
  const subject = ids.length === 1 ? ids[0] : counted(ids.length, "job");
  if ((warning !== undefined || ids.length > 1) && !confirm(`${name} ${subject}?${warning ?? ""}`)) return;
  try {
    const results = await perform(ids, name);
    const failed = results.filter((each) => each.Error);
    if (failed.length > 0) {
      tell(`${name} failed for ${failed.length} of ${ids.length}. ${failed[0].ActivityID}: ${failed[0].Error.Error}.`, true);
    } else {
      tell(`${done} ${subject}.`);
      const isItsPage = ids.length === 1 && place().job === ids[0];
      if (isItsPage && name === "Delete") location.hash = "";
      else if (isItsPage && idOf(results[0].JobInfo) !== ids[0]) location.hash = addressOf({job: idOf(results[0].JobInfo)});
    }
  } catch (error) {
    tell(`${name}: ${explain(error)}.`, true);
  }
  dispatchEvent(new Event("acted"));
}

export const mayActOnJobs = () => ACTIONS.some(({right}) => may(right));

// A button for each action that fits any of the jobs. It acts on those that it fits, but not on a member beside its sweep.
export const actionButtons = (jobs) => ACTIONS.flatMap((action) => {
  const fitting = jobs.filter((job) => job.ActivityID && !job.Deleting && action.fits(job)).map(idOf);
  const ids = fitting.filter((id) => !id.includes("_") || !fitting.includes(id.split("_")[0]));
  return may(action.right) && ids.length > 0 ? [button(action.name, () => act(action, ids))] : [];
});

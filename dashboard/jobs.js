// The list of jobs, or of one sweep's members. The service searches, sorts and pages it.
import {actionButtons, mayActOnJobs} from "./actions.js";
import {button, byId, element, faint, show, table, tag} from "./page.js";
import {adjustPlace, jobLink, place} from "./place.js";
import {getJson, query} from "./service.js";
import {idOf, number, spaced, stateOf, time} from "./words.js";

const PAGE = 25;
const PAUSE_IN_TYPING = 250;

const chosen = new Set();
let shown = [];
let order = {};
let typing;

const pageNumber = () => Math.max(parseInt(place().page) || 1, 1);

export const stateTag = (job) => tag(...stateOf(job));

function choose(jobs, isChosen) {
  for (const job of jobs) chosen[isChosen ? "add" : "delete"](idOf(job));
  draw();
}

function checkbox(jobs, label) {
  const ours = jobs.filter((job) => job.ActivityID);
  return ours.length > 0 && element("input", {
    type: "checkbox", "aria-label": label, checked: ours.every((job) => chosen.has(idOf(job))),
    onchange: ({target}) => choose(ours, target.checked),
  });
}

function sortable(name, cell, more) {
  const isSorted = order.sort === name;
  const ascending = isSorted ? !order.ascending : name !== "Submitted";
  const sortBy = () => adjustPlace({sort: name, order: ascending ? "up" : "down", page: ""});
  return {
    name, cell, heading: button(name, sortBy, {class: "plain"}), ...more,
    attributes: {"aria-sort": isSorted && (order.ascending ? "ascending" : "descending")},
  };
}

function draw() {
  const choice = {
    name: "Choose", class: "choice", cell: (job) => checkbox([job], `Choose ${idOf(job)}`),
    heading: [element("span", {class: "unseen"}, "Choose"), checkbox(shown, "Choose all on this page")],
  };
  show("jobs", table(shown, [
    ...mayActOnJobs() ? [choice] : [],
    {name: "Id", cell: (job) => [jobLink(idOf(job)), " ", tag(job.Members && `sweep of ${number(job.Members)}`)]},
    sortable("Name", (job) => job.JobName, {class: "wraps"}),
    sortable("Owner", (job) => job.OwnerName),
    sortable("Queue", (job) => job.QueueName),
    sortable("State", stateTag),
    {name: "Diagnosis", cell: (job) => spaced(job.Diagnosis)},
    sortable("Submitted", (job) => time(job.SubmissionTime)),
  ], {keyOf: idOf, empty: place().q || place().diagnosis ? "No job matches." : "There are none."}));
  show("list-actions", actionButtons(shown.filter((job) => chosen.has(idOf(job)))));
}

function drawRange({Total: total, Exact: isExact, Sorted: sorted}, first) {
  const range = `${number(first + 1)} to ${number(first + shown.length)} of ${isExact ? "" : "at least "}${number(total)}`;
  const limit = sorted === undefined ? "" : `; the newest ${number(sorted)} are sorted`;
  show("job-range", shown.length > 0 ? range + limit : !isExact && "Only the newest jobs were searched.");
  // Not `disabled`, which would take the focus away.
  byId("previous").ariaDisabled = first === 0;
  byId("next").ariaDisabled = first + PAGE >= (sorted ?? total);
}

export function clearJobs() {
  chosen.clear();
  clearTimeout(typing);
  byId("job-search").value = place().q ?? "";
  show("jobs", faint("Loading…"));
  show("job-range");
  show("list-actions");
}

// Gives the service's reply.
export async function updateJobs(signal, sweep) {
  const {q: text, diagnosis, sort = "Submitted", order: direction = sweep ? "up" : "down"} = place();
  const first = PAGE * (pageNumber() - 1);
  order = {sort, ascending: direction === "up"};
  const found = await getJson(`search?${query({text, diagnosis, sweep, ...order, offset: first, limit: PAGE})}`, signal);
  shown = found.JobInfo;
  if (shown.length === 0 && first > 0) adjustPlace({page: Math.min(Math.ceil(found.Total / PAGE), pageNumber() - 1)});
  show("list-title", sweep ? "Members" : "Jobs", " ",
    Boolean(diagnosis) && button(`${spaced(diagnosis)} ×`, () => adjustPlace({diagnosis: "", page: ""})));
  draw();
  drawRange(found, first);
  return found;
}

byId("job-search").addEventListener("input", ({target}) => {
  clearTimeout(typing);
  typing = setTimeout(() => adjustPlace({q: target.value, page: ""}), PAUSE_IN_TYPING);
});
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || adjustPlace({page: pageNumber() + step}));
}

// The list of jobs, or of one sweep's members. The service searches, sorts and pages it.
import {actionButtons, mayActOnJobs} from "./actions.js";
import {button, byId, element, faint, show, table, tag} from "./page.js";
import {adjustPlace, jobLink, place} from "./place.js";
import {getJson, query} from "./service.js";
import {idOf, membersByState, number, spaced, stateOf, time} from "./words.js";

const PAGE = 25;
const LAST_PAGE = 801;  // the service pages no deeper
const PAUSE_IN_TYPING = 250;

const chosen = new Map();  // by id, from any page
let shown = [];
let order = {};
let typing;

const pageNumber = () => Math.min(Math.max(parseInt(place().page) || 1, 1), LAST_PAGE);

export const stateTag = (job) => tag(...stateOf(job));

function choose(jobs, isChosen) {
  for (const job of jobs) {
    if (isChosen) chosen.set(idOf(job), job);
    else chosen.delete(idOf(job));
  }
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

function diagnosisOf(job) {
  const failed = job.Members && new Map(membersByState(job)).get("Failed");
  if (failed) return tag(`${number(failed)} failed`, "bad");
  if (!job.Diagnosis || job.Outcome) return spaced(job.Diagnosis);
  return button(spaced(job.Diagnosis), () => adjustPlace({diagnosis: job.Diagnosis, page: ""}), {class: "plain link"});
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
    {name: "Diagnosis", cell: diagnosisOf},
    sortable("Submitted", (job) => time(job.SubmissionTime)),
  ], {keyOf: idOf, empty: place().q || place().diagnosis ? "No job matches." : "There are none."}));
  for (const job of shown.filter((each) => chosen.has(idOf(each)))) chosen.set(idOf(job), job);
  show("list-actions", actionButtons([...chosen.values()]),
    chosen.size > 0 && button(`Untick ${number(chosen.size)}`, () => choose([...chosen.values()], false), {key: "untick"}));
}

function drawRange({Total: total, Exact: isExact, Sorted: sorted}, first) {
  const range = `${number(first + 1)} to ${number(first + shown.length)} of ${isExact ? "" : "at least "}${number(total)}`;
  const limit = sorted === undefined ? "" : `; the newest ${number(sorted)} are sorted`;
  show("job-range", shown.length > 0 ? range + limit : !isExact && "Only the newest jobs were searched.");
  // Not `disabled`, which would take the focus away.
  byId("previous").ariaDisabled = first === 0;
  byId("next").ariaDisabled = first + PAGE >= (sorted ?? total) || pageNumber() === LAST_PAGE;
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
  const {q: text, diagnosis, needs, sort = "Submitted", order: direction = sweep ? "up" : "down"} = place();
  const first = PAGE * (pageNumber() - 1);
  order = {sort, ascending: direction === "up"};
  const asked = {text, diagnosis, dependson: needs, sweep, ...order, offset: first, limit: PAGE};
  const found = await getJson(`search?${query(asked)}`, signal);
  shown = found.JobInfo;
  if (shown.length === 0 && first > 0) adjustPlace({page: Math.min(Math.ceil(found.Total / PAGE), pageNumber() - 1)});
  show("list-title", sweep ? "Members" : "Jobs", " ",
    Boolean(diagnosis) && button(`${spaced(diagnosis)} ×`, () => adjustPlace({diagnosis: "", page: ""})),
    Boolean(needs) && button(`that need ${needs} ×`, () => adjustPlace({needs: "", page: ""})));
  draw();
  drawRange(found, first);
  return found;
}

byId("job-search").addEventListener("input", ({target}) => {
  clearTimeout(typing);
  typing = setTimeout(() => adjustPlace({q: target.value, page: ""}), PAUSE_IN_TYPING);
});
addEventListener("acted", () => chosen.clear());
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || adjustPlace({page: pageNumber() + step}));
}

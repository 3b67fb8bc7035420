// Chooses the page by the address, keeps it up to date, and says when it is not.
import {clearJob, updateJob} from "./job.js";
import {updateOverview} from "./overview.js";
import {byId, show, time} from "./page.js";
import {Refusal} from "./service.js";

const PAUSE = 5000;

let turn = 0;
let timer;
let shownAsOf;

const jobInAddress = () => new URLSearchParams(location.hash.slice(1)).get("job") ?? "";

function warn(text) {
  show("warning", text);
  byId("warning").hidden = !text;
  document.body.classList.toggle("stale", Boolean(text));
}

async function update() {
  clearTimeout(timer);
  const mine = ++turn;
  const id = jobInAddress();
  let warning;
  try {
    const listing = await (id ? updateJob(id, () => id === jobInAddress()) : updateOverview());
    shownAsOf = time(listing.Timestamp);
    show("as-of", `as of ${shownAsOf}`);
    warning = listing.Stale ? `Stale: the scheduler is not answering. This is how it stood at ${shownAsOf}.` : "";
  } catch (error) {
    const since = shownAsOf && error.status !== 404 ? ` This is how it stood at ${shownAsOf}.` : "";
    warning = (error instanceof Refusal ? `gridgate says: ${error.message}.` : "Stale: gridgate is not answering.") + since;
  }
  if (mine !== turn) return;
  warn(warning);
  if (!document.hidden) timer = setTimeout(update, PAUSE);
}

function navigate() {
  const id = jobInAddress();
  byId("overview").hidden = Boolean(id);
  byId("job").hidden = !id;
  document.title = id ? `${id} · gridgate` : "gridgate";
  clearJob(id);
  update();
}

if (location.search) history.replaceState(null, "", location.pathname + location.hash);  // the pass is in a cookie now
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", () => document.hidden || update());
navigate();

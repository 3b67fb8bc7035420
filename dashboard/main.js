// Chooses the page by the address, keeps it up to date, and says when it is not.
//
// A page has `enter()`, which clears what another place has left, and `update(signal)`, which fetches and draws.
// That gives `listings`, which say how old the data is, and `parts`, the further names of index.html's data-on to show.
// It may also have `fail(error)`, and its own `pause` between updates.
import {askToSignIn, followLink, identify, isUnknown, me} from "./caller.js";
import * as historyPage from "./history.js";
import * as job from "./job.js";
import * as overview from "./overview.js";
import {byId, dropOldNotice, show, tell} from "./page.js";
import {arrive, link, place} from "./place.js";
import * as reservations from "./reservations.js";
import {Refusal, dropSession, session} from "./service.js";
import {awaitChange, watchService} from "./watch.js";
import {time, withLocalTimes, zone} from "./words.js";

const PAGES = {overview, reservations, history: historyPage, job};
const TABS = {overview: "Overview", reservations: "Reservations", history: "History"};
const USUAL_PAUSE = 5000;
const PAUSE_AFTER_NEWS = 500;
const LONGEST_UPDATE = 30e3;

let updating;  // an AbortController, while an update is under way
let hasNews = false;
let timer;
let shownAsOf;
let problem = "";
let isAnswering = true;

function pageName() {
  const {job: id, view} = place();
  return id ? "job" : Object.hasOwn(TABS, view) || view === "signin" ? view : "overview";
}

function showParts(names) {
  for (const part of document.querySelectorAll("[data-on]")) {
    part.hidden = !part.dataset.on.split(" ").some((name) => names.includes(name));
  }
}

function warn() {
  const since = shownAsOf ? ` This is how it stood at ${shownAsOf}.` : "";
  const text = isAnswering ? problem : "Stale: gridgate is not answering.";
  show("warning", text && text + since);
  byId("warning").hidden = !text;
}

function updateSoon(pause) {
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || update(), pause);
}

function noteNews() {
  hasNews = true;
  if (!updating) updateSoon(PAUSE_AFTER_NEWS);
}

async function draw(signal) {
  if (!me) await identify(signal);
  const name = pageName();
  if (name === "signin") return showParts([name]);
  awaitChange(noteNews);
  const {listings = [], parts = []} = await PAGES[name].update(signal);
  showParts([name, ...parts]);
  const oldest = listings.find((listing) => listing.Stale) ?? listings[0];
  shownAsOf = time(oldest?.Timestamp ?? Date.now());
  show("as-of", `as of ${shownAsOf}, ${zone}`);
  problem = oldest?.Stale ? "Stale: the scheduler is not answering." : "";
}

// An update for a change that the reader has made ends the one that is under way.
async function update() {
  updating?.abort();
  const mine = updating = new AbortController();
  hasNews = false;
  try {
    await draw(AbortSignal.any([mine.signal, AbortSignal.timeout(LONGEST_UPDATE)]));
  } catch (error) {
    if (mine.signal.aborted) return;
    if (isUnknown(error)) {
      askToSignIn(session() || error.status === 403 ? error.message : "");
      dropSession();
      showParts(["signin"]);
      [updating, problem] = [undefined, ""];
      return warn();
    }
    problem = error instanceof Refusal ? `gridgate says: ${withLocalTimes(error.message)}.` : "Stale: gridgate is not answering.";
    PAGES[pageName()]?.fail?.(error);
    if (!(error instanceof Refusal || error instanceof DOMException || error.message.match(/fetch|network/i))) reportError(error);
  }
  if (mine.signal.aborted) return;
  updating = undefined;
  warn();
  updateSoon(hasNews ? PAUSE_AFTER_NEWS : PAGES[pageName()]?.pause ?? USUAL_PAUSE);
}

async function navigate(isFirst) {
  dropOldNotice();
  const linkProblem = await followLink();
  if (linkProblem) tell(`Not signed in: ${linkProblem}.`, true);
  const [name, scrolled, address] = [pageName(), arrive(), location.href];
  show("views", Object.entries(TABS).map(([view, text]) =>
    link({view: view !== "overview" && view}, text, {"aria-current": view === name && "page"})));
  document.title = `${place().job ?? TABS[name] ?? "Sign in"} · gridgate`;
  shownAsOf = undefined;
  PAGES[name]?.enter();
  showParts([name]);
  scrollTo(0, 0);
  if (!isFirst) byId("main").focus({preventScroll: true});
  await update();
  if (scrolled > 0 && location.href === address) scrollTo(0, scrolled);
}

addEventListener("hashchange", () => navigate(false));
addEventListener("placeadjusted", () => update());
addEventListener("acted", () => update());
addEventListener("storage", ({key}) => key?.startsWith("gridgate session") && location.reload());  // from another tab
document.addEventListener("visibilitychange", () => document.hidden || update());
navigate(true);
watchService((answered) => {
  if (answered && !isAnswering) update();
  isAnswering = answered;
  warn();
});

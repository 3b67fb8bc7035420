// The page of reservations, with a week's calendar of the hours in which a new one could start.
import {book} from "./booking.js";
import {may, me} from "./caller.js";
import {button, byId, element, moveByArrows, show} from "./page.js";
import {adjustPlace, place} from "./place.js";
import {Refusal, getJson, query} from "./service.js";
import {drawReservations} from "./timeline.js";
import {fieldTime, time, utcTime, withLocalTimes} from "./words.js";

const MINUTE = 60e3;
const DAYS = [...Array(7).keys()];
const HOURS = [...Array(24).keys()];

const fields = byId("room").elements;

function wanted() {
  const {slots, hours, queue = "", from} = place();
  const day = /^\d{4}-\d\d-\d\d$/.test(from) ? from : fieldTime(Date.now()).slice(0, 10);
  return {slots: Number(slots) || 1, hours: Number(hours) || 1, queue, from: day};
}

// By the calendar and not by adding hours, since a day may have 23 or 25.
function momentOf(from, day, hour) {
  const [year, month, date] = from.split("-").map(Number);
  return new Date(year, month - 1, date + day, hour).getTime();
}

// The earliest whole minute in that span at which it would fit, if there is one. A start leaves time to fill in the form.
function firstStart(windows, length, from, until) {
  const starts = windows.map((window) => {
    const start = MINUTE * Math.ceil(Math.max(Date.parse(window.StartTime), from, Date.now() + MINUTE) / MINUTE);
    return start < until && start + length <= Date.parse(window.EndTime) ? start : Infinity;
  });
  return Math.min(...starts) < Infinity ? Math.min(...starts) : undefined;
}

function drawCalendar(terms, windows, length) {
  const offer = (start, attributes, text) => element("button", {
    type: "button", onclick: () => may("Reserve") && book({...terms, start}), "aria-disabled": !may("Reserve") && "true", ...attributes,
  }, text);
  const format = (day, hour, options) => new Date(momentOf(terms.from, day, hour)).toLocaleString([], options);
  let stops = 0;
  show("calendar", element("span", {}), DAYS.map((day) => element("span", {}, format(day, 12, {weekday: "short", day: "numeric"}))),
    HOURS.flatMap((hour) => [element("span", {class: "faint"}, `${hour}:00`), ...DAYS.map((day) => {
      const start = firstStart(windows, length, momentOf(terms.from, day, hour), momentOf(terms.from, day, hour + 1));
      if (!start) return element("span", {key: `${day} ${hour}`, class: "taken"});
      return offer(start, {key: `${day} ${hour}`, title: `Book from ${time(start, "short")}`, tabindex: stops++ > 0 && -1});
    })]));
  const earliest = firstStart(windows, length, 0, momentOf(terms.from, DAYS.length, 0));
  if (!earliest) return show("earliest", "There is no room in this week.");
  show("earliest", `There is room from ${time(earliest, "short")}, and in each coloured hour. `,
    may("Reserve") ? button("Book the earliest", () => book({...terms, start: earliest})) : "You may not make reservations here.");
}

async function updateRoom(signal) {
  const terms = wanted();
  const length = MINUTE * Math.round(terms.hours * 60);
  const [from, until] = [Math.max(momentOf(terms.from, 0, 0), Date.now()), momentOf(terms.from, DAYS.length, 0) + length];
  const asked = {slots: terms.slots, duration: length / 1000, queue: terms.queue, from: utcTime(from), until: utcTime(until)};
  try {
    drawCalendar(terms, (await getJson(`availability?${query(asked)}`, signal)).Windows, length);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    show("earliest", withLocalTimes(error.message));
    show("calendar");
  }
}

export function enter() {
  for (const [name, value] of Object.entries(wanted())) fields[name].value = value;
}

export async function update(signal) {
  show("room-queue", ["", ...me.Queues].map((name) =>
    element("option", {key: name, value: name, selected: name === wanted().queue}, name || "Any")));
  const [listing] = await Promise.all([getJson("reservations", signal), updateRoom(signal)]);
  drawReservations(listing.ReservationInfo);
  return {listings: [listing]};
}

moveByArrows(byId("calendar"));
byId("room").addEventListener("submit", (event) => {
  event.preventDefault();
  adjustPlace(Object.fromEntries(new FormData(byId("room"))));
});

// Booking, changing and cancelling a reservation.
import {may, me} from "./caller.js";
import {button, byId, show, tell} from "./page.js";
import {explain, newKey, send} from "./service.js";
import {fieldTime, time, utcTime, withLocalTimes} from "./words.js";

const fields = byId("terms").elements;
const routeOf = (reservation) => `reservations/${encodeURIComponent(reservation.ReservationName)}`;

let submit;  // sends the dialog's terms, and gives the ReservationInfo

const termsInForm = () => ({
  StartTime: utcTime(fields.start.value), Duration: Math.round(fields.hours.value * 60) * 60,
  Slots: Number(fields.slots.value) || undefined,
});

function openDialog(verb, {start, hours, slots}) {
  show("booking-title", `${verb} a reservation`);
  show("booking-send", verb);
  show("booking-problem");
  byId("booking-label").hidden = verb !== "Book";
  [fields.label.value, fields.start.value, fields.hours.value, fields.slots.value] = ["", fieldTime(start), hours, slots || ""];
  byId("booking").showModal();
}

export function book(terms) {
  openDialog("Book", terms);
  const keys = new Map();  // the same terms get the same key, so pressing again after a lost answer books once
  submit = () => {
    const body = {...termsInForm(), Label: fields.label.value || undefined, Queue: terms.queue || undefined};
    if (!keys.has(JSON.stringify(body))) keys.set(JSON.stringify(body), newKey());
    return send("POST", "reservations", body, keys.get(JSON.stringify(body)));
  };
}

// Only what the reader has edited is sent, since the form rounds the times.
function change(reservation) {
  const hours = (Date.parse(reservation.EndTime) - Date.parse(reservation.StartTime)) / 3600e3;
  const slots = reservation.Resources?.reduce((sum, host) => sum + (host.Slots ?? 0), 0);
  openDialog("Change", {start: reservation.StartTime, hours: Number(hours.toFixed(2)), slots});
  const before = termsInForm();
  submit = () => send("PATCH", routeOf(reservation),
    Object.fromEntries(Object.entries(termsInForm()).filter(([name, value]) => value !== before[name])));
}

async function cancel(reservation) {
  const name = reservation.Label ?? reservation.ReservationName;
  if (!confirm(`Cancel the reservation ${name}?`)) return;
  try {
    await send("DELETE", routeOf(reservation)).catch((error) => {
      if (error.code !== "ReservationInUse" || !confirm(`Jobs still use ${name}. Cancel them too?`)) throw error;
      return send("DELETE", `${routeOf(reservation)}?force`);
    });
    tell(`Cancelled the reservation ${name}.`);
  } catch (error) {
    tell(`Cancel: ${withLocalTimes(explain(error))}.`, true);
  }
  dispatchEvent(new Event("acted"));
}

export function bookingButtons(reservation) {
  if (!reservation.ReservationName || !(reservation.Owner === me.Account || me.Role === "Admin")) return [];
  return [may("Reserve") && may("Modify") && button("Change", () => change(reservation)),
    may("Cancel") && button("Cancel", () => cancel(reservation))];
}

byId("booking-close").addEventListener("click", () => byId("booking").close());
byId("terms").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const granted = await submit();
    byId("booking").close();
    tell(`The reservation ${granted.ReservationName} is from ${time(granted.StartTime, "short")} to ${time(granted.EndTime, "short")}.`);
    dispatchEvent(new Event("acted"));
  } catch (error) {
    show("booking-problem", withLocalTimes(explain(error)));
  }
});

// The reservations, each with its terms in words and its bar on one axis, which runs from now to the end of the last.
import {bookingButtons} from "./booking.js";
import {element, faint, show, tag} from "./page.js";
import {counted, duration, time} from "./words.js";

const HOUR = 3600e3;
const LONGEST_BAR = 14 * 24 * HOUR;  // one that lasts for years would squeeze the others out of sight
const MOST_HOSTS_NAMED = 8;

function hostsOf({Resources: hosts = []}) {
  const names = hosts.slice(0, MOST_HOSTS_NAMED).map((host) => host.HostName).join(", ");
  return hosts.length > MOST_HOSTS_NAMED ? `${names} and ${counted(hosts.length - MOST_HOSTS_NAMED, "more host")}` : names;
}

function wordsFor(each, now) {
  const slots = each.Resources?.reduce((sum, host) => sum + (host.Slots ?? 0), 0);
  const facts = [slots && counted(slots, "slot"), hostsOf(each) && `on ${hostsOf(each)}`, each.Owner && `for ${each.Owner}`];
  const wait = Math.round((Date.parse(each.StartTime) - now) / 60e3) * 60;
  return element("div", {},
    element("strong", {}, each.Label ?? (each.ReservationName ? "" : "Another's")), " ",
    element("span", {class: "id"}, each.ReservationName), " ",
    each.State === "Active" ? tag("active", "busy") : tag(wait > 0 && `in ${duration(wait)}`), " ",
    facts.filter(Boolean).join(" "),
    element("div", {class: "faint"}, `${time(each.StartTime, "short") ?? "now"} to ${time(each.EndTime, "short") ?? "no end"}`));
}

export function drawReservations(reservations) {
  if (reservations.length === 0) return show("reservations", faint("There are none."));
  const now = Date.now();
  const startOf = (each) => Math.max(Date.parse(each.StartTime) || now, now);
  const endOf = (each) => each.EndTime ? Date.parse(each.EndTime) : Infinity;
  const end = Math.max(now + HOUR, ...reservations.map((each) => Math.min(endOf(each), startOf(each) + LONGEST_BAR)));
  const share = (moment) => 100 * Math.min((moment - now) / (end - now), 1);

  const rows = reservations.sort((left, right) => startOf(left) - startOf(right)).map((each) => {
    const left = Math.min(share(startOf(each)), 99.5);
    const style = {left: `${left.toFixed(1)}%`, width: `${Math.max(share(endOf(each)) - left, 0).toFixed(1)}%`};
    return element("li", {key: each.ReservationName},
      element("div", {class: "heading"}, wordsFor(each, now), element("div", {class: "buttons"}, bookingButtons(each))),
      element("div", {class: "track"}, element("div", {class: `bar ${each.State.toLowerCase()}`, style})));
  });
  show("reservations", element("ul", {class: "timeline"}, rows),
    element("div", {class: "axis faint"}, element("span", {}, "now"), element("span", {}, time(end, "short"))));
}

// Reservations as bars on one axis, from a little before now to the end of the last.
import {counted, duration, element, show, time} from "./page.js";

const HOUR = 3600e3;
const LONGEST_AXIS = 14 * 24 * HOUR;

function placed(className, left, width, ...children) {
  const made = element("div", {className}, ...children);
  Object.assign(made.style, {left: `${left.toFixed(1)}%`, width: width === null ? "" : `${width.toFixed(1)}%`});
  return made;
}

export function drawReservations(reservations) {
  if (reservations.length === 0) return show("reservations", element("p", {className: "faint"}, "There are none."));
  const now = Date.now();
  const endOf = (each) => each.EndTime ? Date.parse(each.EndTime) : Infinity;
  // One that is months away, or lasts for years, would squeeze the others out of sight.
  const near = reservations.filter((each) => !(Date.parse(each.StartTime) > now + LONGEST_AXIS));
  const end = Math.min(Math.max(now + HOUR, ...near.map(endOf)), now + LONGEST_AXIS);
  const start = now - (end - now) / 10;
  const percent = (moment) => Math.min(Math.max(100 * (moment - start) / (end - start), 0), 100);

  const rows = reservations.flatMap((each) => {
    const slots = each.Resources?.reduce((sum, host) => sum + (host.Slots ?? 0), 0);
    const left = Math.min(percent(Date.parse(each.StartTime) || now), 99);
    const words = [slots && counted(slots, "slot"), each.Owner].filter(Boolean).join(", ");
    const span = `${time(each.StartTime, "short") ?? "now"} to ${time(each.EndTime, "short") ?? "no end"}`;
    return [
      element("div", {className: "name", title: span}, each.Label ?? each.ReservationName ?? "Another's", " ",
        element("span", {className: "faint"}, words), element("small", {className: "faint"}, span)),
      element("div", {className: "track"},
        placed(`bar ${each.State.toLowerCase()}`, left, percent(endOf(each)) - left), placed("now", percent(now), null)),
    ];
  });
  const axis = element("div", {className: "axis faint"}, placed("mark", percent(now), null, "now"),
    `in ${duration(Math.round((end - now) / 60e3) * 60)}`);
  show("reservations", element("div", {className: "timeline"}, ...rows, element("div", {}), axis));
}

// The map of hosts: tiles with names for a few, and small squares for many.
import {byId, element, moveByArrows, show} from "./page.js";
import {adjustPlace, place} from "./place.js";
import {inNaturalOrder, number, size, withLocalTimes} from "./words.js";

const MOST_WITH_NAMES = 48;
const KINDS = ["idle", "partial", "full", "reserved", "offline", "down", "unknown"];

let hosts = [];
let reservationsOn = new Map();  // the names of each host's active ones
let chosen = "";

const kindOf = (host) => host.State === "up" ? host.Occupancy ?? "unknown" : host.State;
const isReserved = (host) => host.State === "up" && (host.ReservedCpuCount > 0 || reservationsOn.has(host.HostName));

// A reserved host that is in use is of both kinds, and one that is not in use is not idle.
const kindsOf = (host) => isReserved(host) ? [kindOf(host), "reserved"].filter((kind) => kind !== "idle") : [kindOf(host)];

function cpusOf(host) {
  const reserved = isReserved(host) && `${host.ReservedCpuCount || ""} reserved`.trim();
  return [host.CpuCount !== undefined && `${host.UsedCpuCount ?? "?"} of ${host.CpuCount} CPUs`, reserved].filter(Boolean).join(", ");
}

function describe(host) {
  const memory = host.TotalMemory && (host.ReservedMemory === undefined
    ? size(host.TotalMemory) : `${size(host.ReservedMemory)} of ${size(host.TotalMemory)} taken`);
  const reservations = reservationsOn.get(host.HostName)?.filter(Boolean).join(", ");
  const parts = [host.State === "up" ? `up, ${kindsOf(host).join(", ")}` : host.State, cpusOf(host), memory,
    reservations && `in ${reservations}`, host.Queues && `queues ${host.Queues.join(", ")}`, withLocalTimes(host.Reason)];
  return parts.filter(Boolean).join(" · ");
}

function drawDetail() {
  const host = hosts.find((each) => each.HostName === chosen);
  if (!host) return show("host-detail", element("span", {class: "faint"}, "Point at a host, or Tab to it, to see more."));
  show("host-detail", element("strong", {}, host.HostName), " ", describe(host));
}

function drawMap() {
  const words = (place().hosts ?? "").toLowerCase().split(/\s+/);
  const found = hosts.filter((host) => {
    const text = [host.HostName, host.State, kindsOf(host), host.Queues, host.Reason].flat().join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const hasNames = found.length <= MOST_WITH_NAMES;
  byId("map").className = hasNames ? "tiles" : "squares";
  show("map", found.map((host, index) => {
    const attributes = {type: "button", key: host.HostName, class: `host ${kindsOf(host).join(" ")}`};
    if (!hasNames) return element("button", {...attributes, tabindex: index > 0 && -1, title: `${host.HostName}: ${kindsOf(host).join(", ")}`});
    return element("button", attributes, element("strong", {}, host.HostName),
      element("span", {}, host.State === "up" ? cpusOf(host) : host.State));
  }));
}

export function clearHosts() {
  byId("host-search").value = place().hosts ?? "";
}

export function drawHosts(listed, reservations) {
  hosts = listed.sort((left, right) => inNaturalOrder(left.HostName, right.HostName));
  reservationsOn = new Map();
  for (const each of reservations.filter(({State: state}) => state === "Active")) {
    for (const {HostName: name} of each.Resources ?? []) {
      reservationsOn.set(name, [...reservationsOn.get(name) ?? [], each.ReservationName]);
    }
  }
  const counts = KINDS.map((kind) => [kind, hosts.filter((host) => kindsOf(host).includes(kind)).length]);
  show("legend", counts.filter(([kind, count]) => count > 0 || kind !== "unknown").map(([kind, count]) =>
    element("span", {}, element("i", {class: `host ${kind}`}), `${number(count)} ${kind}`)));
  drawMap();
  drawDetail();
}

byId("host-search").addEventListener("input", ({target}) => {
  adjustPlace({hosts: target.value});
  drawMap();
});
moveByArrows(byId("map"));
for (const event of ["pointerover", "focusin"]) {
  byId("map").addEventListener(event, ({target}) => {
    chosen = target.closest(".host")?.dataset.key ?? chosen;
    drawDetail();
  });
}

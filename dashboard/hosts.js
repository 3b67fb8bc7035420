// The map of hosts: tiles with names for a few, and small squares for many.
import {byId, element, inNaturalOrder, matcher, number, show, size} from "./page.js";

const MOST_WITH_NAMES = 48;
const KINDS = ["idle", "partial", "full", "offline", "down", "unknown"];

let hosts = [];
let chosen = "";

const kindOf = (host) => host.State === "up" ? host.Occupancy ?? "unknown" : host.State;
const cpusOf = (host) => host.CpuCount === undefined ? "" : `${host.UsedCpuCount ?? "?"} of ${host.CpuCount} CPUs` +
  (host.ReservedCpuCount > 0 ? `, ${host.ReservedCpuCount} reserved` : "");

function describe(host) {
  const memory = host.TotalMemory && (host.ReservedMemory === undefined
    ? size(host.TotalMemory) : `${size(host.ReservedMemory)} of ${size(host.TotalMemory)} reserved`);
  const parts = [host.State === "up" ? `up, ${kindOf(host)}` : host.State, cpusOf(host), memory,
    host.Queues && `queues ${host.Queues.join(", ")}`, host.Reason];
  return parts.filter(Boolean).join(" · ");
}

function drawDetail() {
  const host = hosts.find((each) => each.HostName === chosen);
  if (!host) return show("host-detail", element("span", {className: "faint"}, "Point at a host to see more."));
  show("host-detail", element("strong", {}, host.HostName), " ", describe(host));
}

function drawMap() {
  const matches = matcher(byId("host-search").value);
  const found = hosts.filter((host) => matches([host.HostName, host.State, kindOf(host), host.Queues, host.Reason]));
  const hasNames = found.length <= MOST_WITH_NAMES;
  byId("map").className = hasNames ? "tiles" : "squares";
  show("map", ...found.map((host) => {
    const cell = element("div", {className: `host ${kindOf(host)}`, title: `${host.HostName}: ${kindOf(host)}`});
    cell.dataset.host = host.HostName;
    if (!hasNames) return cell;
    cell.tabIndex = 0;
    cell.append(element("strong", {}, host.HostName), element("span", {}, host.State === "up" ? cpusOf(host) : host.State));
    return cell;
  }));
}

export function drawHosts(listed) {
  hosts = listed.sort((left, right) => inNaturalOrder(left.HostName, right.HostName));
  const counts = KINDS.map((kind) => [kind, hosts.filter((host) => kindOf(host) === kind).length]);
  show("legend", ...counts.filter(([kind, count]) => count > 0 || kind !== "unknown").map(([kind, count]) =>
    element("span", {}, element("i", {className: `host ${kind}`}), `${number(count)} ${kind}`)));
  drawMap();
  drawDetail();
}

byId("host-search").addEventListener("input", drawMap);
for (const event of ["pointerover", "focusin"]) {
  byId("map").addEventListener(event, ({target}) => {
    chosen = target.closest(".host")?.dataset.host ?? chosen;
    drawDetail();
  });
}

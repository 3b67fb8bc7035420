// The first page.
import {me} from "./caller.js";
import {clearHosts, drawHosts} from "./hosts.js";
import {clearJobs, updateJobs} from "./jobs.js";
import {element, show, table, tag} from "./page.js";
import {jobLink, link} from "./place.js";
import {getJson} from "./service.js";
import {drawReservations} from "./timeline.js";
import {counted, duration, number, spaced, withLocalTimes} from "./words.js";

// News of a job, and a search, need not fetch the cluster's lists again.
const CLUSTER_IS_KEPT_FOR = 4000;

let cluster;

const sum = (records, name) => records.reduce((total, record) => total + (record[name] ?? 0), 0);

// Each count of jobs leads to the search that finds as many.
function drawTotals(hosts, health, counts) {
  const up = hosts.filter((host) => host.State === "up");
  const figure = (value, label) => [element("strong", {}, number(value)), " ", element("span", {}, label)];
  const jobs = (word, count, isAlarm) =>
    link({q: word}, figure(count, me.Role === "User" ? `of yours ${word}` : word), {class: isAlarm && "alarm"});
  show("totals", element("div", {}, figure(up.length, `of ${counted(hosts.length, "host")} up`)),
    element("div", {}, figure(sum(up, "UsedCpuCount"), `of ${number(sum(up, "CpuCount"))} CPUs in use`)),
    jobs("running", counts.Running), jobs("waiting", counts.Waiting), jobs("held", counts.Held),
    health.Mode !== "off" && jobs("stuck", counts.Stuck, counts.Stuck > 0));
}

function drawQueues(queues) {
  show("queues", table(queues, [
    {name: "Queue", cell: (queue) => [queue.QueueName, " ", tag(queue.IsDefault && "default"), " ", tag(queue.QueueEnabled === false && "closed", "bad")]},
    {name: "Running", cell: (queue) => number(queue.RunningJobs)},
    {name: "Waiting", cell: (queue) => number(queue.PendingJobs)},
    {name: "Time limit", cell: (queue) => duration(queue.Walltime)},
  ], {keyOf: (queue) => queue.QueueName, empty: "There are none."}));
}

function drawTroubles(health) {
  const troubles = [...health.JobGroup.filter((group) => group.Stuck > 0),
    ...health.HostFinding.filter((finding) => finding.Diagnosis !== "MemoryFloor")];
  const why = (each) => [each.Evidence, each.Advice, each.Repair].filter(Boolean).join(". ").replaceAll(".. ", ". ");
  show("attention", troubles.length > 0 && element("section", {id: "troubles"}, element("h2", {}, "Needs attention"), table(troubles, [
    {name: "Diagnosis", cell: (each) => tag(spaced(each.Diagnosis), "bad")},
    {name: "Jobs", cell: (each) => each.Stuck && link({q: "stuck", diagnosis: each.Diagnosis}, number(each.Stuck))},
    {name: "For example", cell: (each) => each.HostName ?? jobLink(each.Example)},
    {name: "Why", class: "wraps", cell: (each) => withLocalTimes(why(each))},
  ], {keyOf: (each) => each.HostName ?? each.Diagnosis})));
}

async function updateCluster(signal) {
  if (Date.now() - cluster?.asked < CLUSTER_IS_KEPT_FOR) return;
  const asked = Date.now();
  const [hosts, queues, reservations, health] =
    await Promise.all(["hosts", "queues", "reservations", "health"].map((route) => getJson(route, signal)));
  cluster = {asked, hosts, health, listings: [hosts, queues, reservations, health]};
  drawHosts(hosts.HostInfo, reservations.ReservationInfo);
  drawQueues(queues.QueueInfo);
  drawReservations(reservations.ReservationInfo);
  drawTroubles(health);
}

export function enter() {
  cluster = undefined;
  clearJobs();
  clearHosts();
}

// Jobs are shown even if the scheduler has never listed its hosts.
export async function update(signal) {
  const [found] = await Promise.all([updateJobs(signal), updateCluster(signal)]);
  drawTotals(cluster.hosts.HostInfo, cluster.health, found.Counts);
  return {listings: [...cluster.listings, found]};
}

addEventListener("acted", () => cluster && (cluster.asked = 0));

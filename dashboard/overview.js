// The first page.
import {drawHosts} from "./hosts.js";
import {updateJobs} from "./jobs.js";
import {byId, counted, duration, element, jobLink, number, show, table, tag} from "./page.js";
import {getJson} from "./service.js";
import {drawReservations} from "./timeline.js";

const sum = (records, name) => records.reduce((total, record) => total + (record[name] ?? 0), 0);

function drawTotals(hosts, queues, health) {
  const up = hosts.filter((host) => host.State === "up");
  const total = (value, label, className = "") =>
    element("div", {className}, element("strong", {}, number(value)), element("span", {}, label));
  show("totals", total(up.length, `of ${counted(hosts.length, "host")} up`),
    total(sum(up, "UsedCpuCount"), `of ${number(sum(up, "CpuCount"))} CPUs in use`),
    total(sum(queues, "RunningJobs"), "running"), total(sum(queues, "PendingJobs"), "waiting"),
    health.Mode === "off" ? "" : total(health.Stuck, "Undelivered" in health ? "stuck" : "of yours stuck",
      health.Stuck > 0 ? "alarm" : ""));
}

function drawQueues(queues) {
  show("queues", table(queues, {
    "Queue": (queue) => element("span", {}, queue.QueueName, " ", tag(queue.IsDefault && "default", ""), " ",
      tag(queue.QueueEnabled === false && "closed", "bad")),
    "Running": (queue) => number(queue.RunningJobs),
    "Waiting": (queue) => number(queue.PendingJobs),
    "Time limit": (queue) => duration(queue.Walltime),
  }, "There are none."));
}

function drawTroubles(health) {
  const troubles = [...health.JobGroup.filter((group) => group.Stuck > 0),
    ...health.HostFinding.filter((finding) => finding.Diagnosis !== "MemoryFloor")];
  byId("attention").hidden = troubles.length === 0;
  show("troubles", table(troubles, {
    "Diagnosis": (each) => tag(each.Diagnosis, "bad"),
    "Jobs": (each) => number(each.Stuck),
    "For example": (each) => each.HostName ?? jobLink(each.Example),
    "Why": (each) => [each.Evidence, each.Advice, each.Repair].filter(Boolean).join(". ").replaceAll(".. ", ". "),
  }, ""));
}

// Gives the stalest listing. Jobs are shown even if the scheduler has never listed its hosts.
export async function updateOverview() {
  const jobs = updateJobs();
  jobs.catch(() => {});  // it is awaited below
  const [hosts, queues, reservations, health] = await Promise.all(["hosts", "queues", "reservations", "health"].map(getJson));
  drawTotals(hosts.HostInfo, queues.QueueInfo, health);
  drawHosts(hosts.HostInfo);
  drawQueues(queues.QueueInfo);
  drawReservations(reservations.ReservationInfo);
  drawTroubles(health);
  await jobs;
  return [hosts, queues, reservations, health].find((listing) => listing.Stale) ?? hosts;
}

// The page of the site's past: charts by Chart.js, and what each VO and user has used.
import {button, byId, element, show, table} from "./page.js";
import {adjustPlace, place} from "./place.js";
import {getJson} from "./service.js";
import {duration, number, time} from "./words.js";

export const pause = 15e3;

const SPANS = {hour: "Hour", day: "Day", week: "Week"};
// Which of a span's steps get a mark on the axis: those at round times in the reader's zone.
const IS_ROUND = {
  hour: (date) => date.getMinutes() % 15 === 0,
  day: (date) => date.getHours() % 6 === 0 && date.getMinutes() < 10,
  week: (date) => date.getHours() === 0,
};
const USAGE_IS_KEPT_FOR = 60e3;

// Each series is a member of the history's points, its name, and the variable in style.css that has its colour.
const CHARTS = [
  {title: "CPUs", series: [["UsedCpus", "In use", "full"], ["Cpus", "Up", "faint"]]},
  {title: "GPUs", series: [["UsedGpus", "In use", "full"], ["Gpus", "Up", "faint"]]},
  {title: "Jobs in the queue", series: [["Running", "Running", "full"], ["Waiting", "Waiting", "offline"]]},
  {title: "Waiting times", series: [["MeanWait", "Mean", "full"], ["LongestWait", "Longest", "offline"]], words: duration},
  {
    title: "Endings", isStacked: true,
    series: [["Succeeded", "Succeeded", "good"], ["Failed", "Failed", "down"], ["Cancelled", "Cancelled", "unknown"]],
  },
];

let making;  // the promise of the charts
let charts;
let usage;

const spanWanted = () => Object.hasOwn(SPANS, place().span) ? place().span : "day";
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

async function makeCharts() {
  await import("./chart.min.js");
  return CHARTS.map(({title, isStacked = false, words = number}) => {
    const canvas = element("canvas", {role: "img", "aria-label": title});
    byId("charts").append(element("div", {class: "figure"}, element("h3", {}, title), element("div", {class: "chart"}, canvas)));
    return new globalThis.Chart(canvas, {
      type: isStacked ? "bar" : "line",
      options: {
        animation: false, maintainAspectRatio: false, interaction: {mode: "index", intersect: false},
        scales: {
          x: {stacked: isStacked, grid: {display: false}, ticks: {maxRotation: 0}},
          y: {stacked: isStacked, beginAtZero: true, ticks: {precision: 0, callback: words}},
        },
        plugins: {
          legend: {labels: {boxWidth: 12}},
          tooltip: {callbacks: {label: ({dataset, raw}) => `${dataset.label}: ${words(raw ?? undefined) ?? ""}`}},
        },
      },
    });
  });
}

// A step without a point is left as a gap.
function drawCharts({Since: since, Until: until, Step: step, Points: points}, span) {
  const steps = [];
  for (let at = Date.parse(since); at < Date.parse(until); at += 1000 * step) steps.push(at);
  const byTime = new Map(points.map((point) => [Date.parse(point.Time), point]));
  const format = {hour: "numeric", minute: "2-digit", weekday: span === "week" ? "short" : undefined};
  charts.forEach((chart, index) => {
    const {title, series, isStacked, words = number} = CHARTS[index];
    chart.data.labels = steps.map((at) => new Date(at).toLocaleString([], format));
    series.forEach(([member, label, shade], at) => {
      const data = steps.map((start) => byTime.get(start)?.[member] ?? null);
      const pointRadius = data.map((_, i) => (data[i - 1] ?? data[i + 1] ?? null) === null ? 3 : 0);  // else it would not show
      chart.data.datasets[at] = Object.assign(chart.data.datasets[at] ?? {},
        {label, data, pointRadius, borderWidth: isStacked ? 0 : 2, borderColor: colour(shade), backgroundColor: colour(shade)});
    });
    chart.options.scales.x.afterBuildTicks = (axis) => axis.ticks = axis.ticks.filter(({value}) => IS_ROUND[span](new Date(steps[value])));
    for (const scale of Object.values(chart.options.scales)) [scale.ticks.color, scale.grid.color] = [colour("faint"), colour("line")];
    chart.options.plugins.legend.labels.color = colour("ink");
    chart.update();
    const summaries = series.map(([member, label]) => {
      const values = points.map((point) => point[member] ?? 0);
      return isStacked ? `${label} ${words(values.reduce((sum, value) => sum + value, 0))}` : `${label} at most ${words(Math.max(0, ...values))}`;
    });
    chart.canvas.ariaLabel = `${title} since ${time(since, "short")}: ${summaries.join(", ")}`;
  });
}

function drawUsage(id, name, totals, groupOf) {
  const groups = new Map();
  for (const each of totals) {
    const sum = groups.get(groupOf(each)) ?? {name: groupOf(each), jobs: 0, cpu: 0, gpu: 0};
    groups.set(sum.name, {...sum, jobs: sum.jobs + each.Jobs, cpu: sum.cpu + each.AllocatedCpuTime, gpu: sum.gpu + each.AllocatedGpuTime});
  }
  show(id, table([...groups.values()].sort((left, right) => right.cpu - left.cpu), [
    {name, class: "wraps", cell: (each) => each.name}, {name: "Jobs", cell: (each) => number(each.jobs)},
    {name: "CPU hours", cell: (each) => number(each.cpu / 3600)}, {name: "GPU hours", cell: (each) => number(each.gpu / 3600)},
  ], {keyOf: (each) => each.name, empty: "No job has ended in this time."}));
}

// Adding up reads every record of the span, so it is seldom repeated.
async function updateUsage(span, signal) {
  if (usage?.span === span && Date.now() - usage.asked < USAGE_IS_KEPT_FOR) return;
  const {Totals: totals} = await getJson(`usage/totals?span=${span}`, signal);
  usage = {span, asked: Date.now()};
  drawUsage("usage-by-vo", "VO", totals, (each) => each.Vo ?? "None");
  drawUsage("usage-by-user", "User", totals, (each) => each.Identity);
}

export function enter() {
  usage = undefined;
}

export async function update(signal) {
  const span = spanWanted();
  show("spans", Object.entries(SPANS).map(([name, text]) =>
    button(text, () => adjustPlace({span: name}), {"aria-pressed": String(name === span)})));
  charts = await (making ??= makeCharts());
  await Promise.all([getJson(`history?span=${span}`, signal).then((past) => drawCharts(past, span)), updateUsage(span, signal)]);
  return {};
}

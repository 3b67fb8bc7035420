// Building elements and wording values. Text only ever becomes a text node, so nothing that a user wrote is markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.map((child) => child ?? ""));
  return made;
}

// What has not changed is left alone, so that a selection or the focus outlasts an update.
export function show(id, ...children) {
  const place = byId(id);
  const fresh = element("div", {}, ...children);
  const isSame = fresh.childNodes.length === place.childNodes.length &&
    [...fresh.childNodes].every((node, i) => node.isEqualNode(place.childNodes[i]));
  if (!isSame) place.replaceChildren(...fresh.childNodes);
}

// Each column is a heading and a function from a record to its cell.
export function table(records, columns, whenEmpty) {
  if (records.length === 0) return element("p", {className: "faint"}, whenEmpty);
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {},
    element("thead", {}, row("th", Object.keys(columns))),
    element("tbody", {}, ...records.map((record) => row("td", Object.values(columns).map((cell) => cell(record))))));
}

export const tag = (text, tone) => text ? element("span", {className: `tag ${tone}`}, text) : "";

export const jobLink = (id) => element("a", {href: `#job=${encodeURIComponent(id)}`, className: "id"}, id);

export const number = (value) => value?.toLocaleString();

export const counted = (value, thing) => `${number(value)} ${thing}${value === 1 ? "" : "s"}`;

export const inNaturalOrder = new Intl.Collator(undefined, {numeric: true}).compare;

export const time = (value, style = "medium") =>
  value && new Date(value).toLocaleString([], {dateStyle: "medium", timeStyle: style});

export function duration(seconds) {
  if (seconds === undefined) return "";
  const parts = [[86400, Infinity, "d"], [3600, 24, "h"], [60, 60, "m"], [1, 60, "s"]]
    .map(([size, most, unit]) => [Math.floor(seconds / size) % most, unit]).filter(([count]) => count > 0);
  return parts.slice(0, 2).map((part) => part.join("")).join(" ") || "0s";
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 5);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

// Whether each word that was typed is somewhere among the values.
export function matcher(typed) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  return (values) => {
    const text = words.length > 0 ? values.flat().join("\n").toLowerCase() : "";
    return words.every((word) => text.includes(word));
  };
}

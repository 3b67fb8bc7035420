// Building the page, and changing it in place. Text only ever becomes a text node, so nothing that a user wrote is markup.

// Everything else that element() is given becomes an attribute.
const PROPERTIES = ["onclick", "onchange", "checked"];

export const byId = (id) => document.getElementById(id);

// Children that are false, null or undefined are left out. A `key` tells show() which element this is among its siblings.
export function element(tag, {key, style, ...attributes}, ...children) {
  const made = document.createElement(tag);
  if (key !== undefined) made.dataset.key = key;
  Object.assign(made.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (PROPERTIES.includes(name)) made[name] = value;
    else if (value !== undefined && value !== false) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter((child) => (child ?? false) !== false));
  return made;
}

function patch(node, fresh) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  for (const {name} of [...node.attributes]) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) {
    if (node.getAttribute(name) === value) continue;
    if (name === "style") node.style.cssText = value;  // the page's policy forbids setting the attribute
    else node.setAttribute(name, value);
  }
  for (const name of PROPERTIES.filter((each) => each in fresh)) node[name] = fresh[name];
  patchChildren(node, [...fresh.childNodes]);
}

function patchChildren(parent, wanted) {
  const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(kindOf(node), [...spare.get(kindOf(node)) ?? [], node]);
  const nodes = wanted.map((fresh) => {
    const node = spare.get(kindOf(fresh))?.shift();
    if (node) patch(node, fresh);
    return node ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

// Elements that are still wanted are kept, so the focus, a selection and a scroll position outlast an update.
export function show(id, ...children) {
  const focused = byId(id).contains(document.activeElement) && document.activeElement;
  patchChildren(byId(id), [...element("div", {}, ...children).childNodes]);
  if (!focused || focused === document.activeElement) return;
  const heir = focused.isConnected ? focused : byId(id).querySelector("a, button") ?? byId("main");  // it was moved, or has gone
  heir.focus({preventScroll: true});
}

export const faint = (text) => element("p", {class: "faint"}, text);

export const tag = (text, tone = "") => Boolean(text) && element("span", {class: `tag ${tone}`}, text);

export const button = (text, onclick, attributes = {}) =>
  element("button", {type: "button", key: text, onclick, ...attributes}, text);

// Each column has a `name` and a `cell`, which is a function of a record. It may have a `heading` to show for the name,
// `attributes` for that heading, and a `class`. In a narrow window each row becomes a block, whose cells show their names.
export function table(records, columns, {empty, keyOf}) {
  if (records.length === 0) return faint(empty);
  const headings = columns.map((column) =>
    element("th", {scope: "col", class: column.class, ...column.attributes}, column.heading ?? column.name));
  const rows = records.map((record) => element("tr", {key: keyOf?.(record)}, columns.map((column) =>
    element("td", {"data-name": column.name, class: column.class}, column.cell(record)))));
  return element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows));
}

// For a <dl>. A pair without a value is left out.
export const terms = (pairs) => pairs.filter(([, value]) => ![undefined, "", false].includes(value))
  .flatMap(([name, value]) => [element("dt", {key: name}, name), element("dd", {key: name}, value)]);

// Lets the arrow keys move among the buttons of a grid. Tab then need stop at only one of them.
export function moveByArrows(grid) {
  grid.addEventListener("keydown", (event) => {
    const cells = [...grid.children];
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns}[event.key];
    if (!step) return;
    event.preventDefault();
    let at = cells.indexOf(event.target) + step;
    while (cells[at] && !cells[at].matches("button")) at += step;
    cells[at]?.focus();
  });
}

let toldAt = 0;

// Says what came of something that the reader did.
export function tell(text, isProblem = false) {
  toldAt = Date.now();
  show("notice", text, " ", button("Dismiss", () => tell("")));
  byId("notice").className = isProblem ? "problem" : "";
  byId("notice").hidden = !text;
}

// For a move to another page. A notice stays if the action that it tells of has made the move.
export const dropOldNotice = () => Date.now() - toldAt > 1000 && tell("");

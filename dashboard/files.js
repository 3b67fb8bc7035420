// A job's output as it grows, and the files in its folder.
import {button, byId, faint, show, table, tell} from "./page.js";
import {adjustPlace, place} from "./place.js";
import {Refusal, download, explain, getJson, jobRoute, request} from "./service.js";
import {counted, inNaturalOrder, size, time} from "./words.js";

const TAIL = 128 * 1024;
const MOST_FILES = 500;
const STREAMS = {stdout: "Standard output", stderr: "Standard error"};

const save = (route, name) => download(route, name).catch((error) => tell(`Download: ${explain(error)}.`, true));

export function clearFiles() {
  for (const part of ["output", "output-note", "files"]) show(part);
}

// It follows the end, unless the reader has scrolled up.
function drawOutput(text, note) {
  const box = byId("output");
  const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
  show("output", text);
  show("output-note", note);
  if (isAtEnd) requestAnimationFrame(() => box.scrollTop = box.scrollHeight);
}

async function updateOutput(id, signal) {
  const stream = place().stream === "stderr" ? "stderr" : "stdout";
  show("streams", Object.entries(STREAMS).map(([name, text]) =>
    button(text, () => adjustPlace({stream: name}), {"aria-pressed": String(name === stream)})),
  button("Download", () => save(jobRoute(id, stream), `${id}.${stream}`)));
  const head = await request(jobRoute(id, stream), {signal, method: "HEAD"}).catch(() => undefined);  // the GET will say why
  const whole = Number(head?.headers.get("Content-Length"));
  const text = whole === 0 ? "" : await (await request(jobRoute(id, stream), {signal, headers: {Range: `bytes=-${TAIL}`}})).text();
  drawOutput(text, whole > TAIL ? `Only the last ${size(TAIL)} of ${size(whole)} are shown.` : text ? "" : "Nothing has been printed.");
}

// The place has the folder's path with its names escaped, since a name need not be text.
async function updateFolder(id, signal) {
  const folder = place().folder ?? "";
  show("folder", Boolean(folder) && button("Up", () => adjustPlace({folder: folder.replace(/[^/]*\/?$/, "")})),
    button("Download all", () => save(jobRoute(id, "archive"), `${id}.tar`)));
  const path = folder.split("/").filter((name) => !/^(\.|%2e){0,2}$/i.test(name)).map((name) => `${name}/`).join("");
  const {Files: files} = await getJson(jobRoute(id, `files/${path}`), signal);
  const opener = ({Name: name, Type: type, Href: href = encodeURIComponent(name)}) => {
    if (type === "folder") return button(`${name}/`, () => adjustPlace({folder: `${path}${href}/`}), {class: "plain link"});
    return type === "file" ? button(name, () => save(jobRoute(id, `files/${path}${href}`), name), {class: "plain link"}) : name;
  };
  files.sort((left, right) => inNaturalOrder(left.Name, right.Name));
  show("files", table(files.slice(0, MOST_FILES), [
    {name: "Name", class: "wraps", cell: opener},
    {name: "Size", cell: (file) => file.Type === "file" && size(file.Size)},
    {name: "Changed", cell: (file) => time(file.Modified)},
  ], {keyOf: (file) => file.Name, empty: "There are none."}),
  files.length > MOST_FILES && faint(`The first ${MOST_FILES} of ${counted(files.length, "file")} are shown.`));
}

// A folder that is missing, or whose share is away, spoils only its own parts of the page.
export function updateFiles(id, signal) {
  const orElse = (draw) => (error) => error instanceof Refusal ? draw(error.message) : Promise.reject(error);
  return Promise.all([
    updateOutput(id, signal).catch(orElse((message) => drawOutput("", message))),
    updateFolder(id, signal).catch(orElse((message) => show("files", faint(message)))),
  ]);
}

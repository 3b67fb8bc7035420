// Notices that jobs have changed, and that the service has stopped answering. Both rest while the page is out of view.
import {request, urlOf} from "./service.js";

const BEAT = 1500;
const LONGEST_SILENCE = 2500;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Calls `onAnswer` again and again, with whether the service has answered in time. It asks for what needs no credentials.
export async function watchService(onAnswer) {
  for (;; await pause(BEAT)) {
    if (document.hidden) continue;
    const options = {method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(LONGEST_SILENCE)};
    onAnswer(await fetch(urlOf("static/watch.js"), options).then((reply) => reply.ok, () => false));
  }
}

let listening;

// Calls `onChange` once, at the next event about a job. The stream is then closed, so a flood costs the page nothing.
export async function awaitChange(onChange) {
  if (listening) return;
  listening = new AbortController();
  try {
    const reply = await request("events", {signal: listening.signal});
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = "", piece; !(piece = await reader.read()).done; text = text.slice(-8)) {
      text += piece.value;
      if (text.includes("\ndata:")) return onChange();
    }
  } catch {
    // The page is also updated by the clock.
  } finally {
    listening.abort();
    listening = undefined;
  }
}

document.addEventListener("visibilitychange", () => document.hidden && listening?.abort());

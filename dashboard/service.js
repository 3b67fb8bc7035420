// The service's JSON routes. The session goes in a header, and is kept where only pages of this very port can read it.

const SESSION_KEY = `gridgate session ${location.pathname}`;
const PATIENCE = 60e3;

export class Refusal extends Error {
  constructor(status, {Error: message, Code: code}) {
    super(message);
    Object.assign(this, {status, code});
  }
}

export const session = () => localStorage.getItem(SESSION_KEY);
export const keepSession = (ticket) => localStorage.setItem(SESSION_KEY, ticket);
export const dropSession = () => localStorage.removeItem(SESSION_KEY);

// Not the page's own address as the base, since that may have a name and password in it.
export const urlOf = (path) => new URL(path, location.origin + location.pathname);

// Gives the Response, or throws a Refusal. Without a `signal`, it gives up after a minute.
export async function request(route, {method, body, headers, signal = AbortSignal.timeout(PATIENCE)} = {}) {
  const reply = await fetch(urlOf(`v1/${route}`), {
    method, signal, body: body && JSON.stringify(body),
    headers: {
      "X-Requested-With": "gridgate", ...body && {"Content-Type": "application/json"},
      ...session() && {"Gridgate-Session": session()}, ...headers,
    },
  });
  if (reply.ok) return reply;
  throw new Refusal(reply.status, await reply.json().catch(() => ({Error: `HTTP status ${reply.status}`})));
}

export const getJson = async (route, signal) => (await request(route, {signal})).json();

export const send = async (method, route, body, headers) => (await request(route, {method, body, headers})).json();

export const jobRoute = (id, part) => `jobs/${encodeURIComponent(id)}${part ? `/${part}` : ""}`;

export const query = (parts) => new URLSearchParams(Object.entries(parts).filter(([, value]) => (value ?? "") !== ""));

// With it, a request whose answer was lost can be sent again, and takes effect once.
export const newKey = () => ({"Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-")});

export const explain = (error) => error instanceof Refusal
  ? error.message : "gridgate did not answer, so it is not known whether that took effect";

// A plain link could not carry the session, so the file goes through the page's memory.
export async function download(route, name) {
  const content = await (await request(route, {signal: null})).blob();
  const address = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), {href: address, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(address), PATIENCE);
}

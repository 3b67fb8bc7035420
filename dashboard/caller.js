// Who the reader is, and signing in and out.
import {button, byId, element, show} from "./page.js";
import {addressOf, link, place} from "./place.js";
import {Refusal, dropSession, explain, getJson, keepSession, request, send, session} from "./service.js";

const WANTED_KEY = `gridgate wanted ${location.pathname}`;

// The reply of /v1/me, or undefined while nobody is signed in.
export let me;

export const may = (right) => me.Rights.includes(right);

export const isUnknown = (error) => error instanceof Refusal && [401, 403].includes(error.status);

// The reader is going to come back by a link that does not know this place.
export function askToSignIn(problem) {
  me = undefined;
  if (place().view !== "signin") localStorage.setItem(WANTED_KEY, location.hash);
  show("signin-problem", problem);
  show("caller");
}

const endSession = () => request("session", {method: "DELETE"}).catch(() => {});  // it is forgotten here in any case

async function signIn(headers) {
  const {Ticket: ticket} = await send("POST", "session", undefined, {"Gridgate-Session": "", ...headers});
  if (session()) await endSession();
  keepSession(ticket);
}

async function signOut() {
  await endSession();
  dropSession();
  location.reload();
}

// Takes the secrets out of the address, and signs in if it has a link. Gives the problem if that fails.
export async function followLink() {
  const {link: ticket, ...rest} = place();
  const wanted = ticket && Object.keys(rest).length === 0 ? localStorage.getItem(WANTED_KEY) ?? "" : addressOf(rest);
  if (ticket || location.search) history.replaceState(history.state, "", location.pathname + wanted.replace(/^#$/, ""));
  if (!ticket) return "";
  localStorage.removeItem(WANTED_KEY);
  me = undefined;
  return signIn({"Gridgate-Link": ticket}).then(() => "", explain);
}

// Without a session, the browser may still have a certificate or a pass. Throws if it has nothing that serves.
export async function identify(signal) {
  me = await getJson("me", signal);
  const isPass = !may("ReadFiles");
  show("caller", element("span", {}, me.Identity), " ", isPass && link({view: "signin"}, "Read-only: sign in"),
    Boolean(session()) && button("Sign out", signOut));
}

function offer(id, authorizationIn) {
  byId(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await signIn({Authorization: authorizationIn(byId(id).elements)});
    } catch (error) {
      return show("signin-problem", error instanceof Refusal ? error.message : "That could not be sent to gridgate.");
    }
    localStorage.removeItem(WANTED_KEY);
    if (place().view === "signin") history.replaceState(null, "", "#");
    location.reload();
  });
}

offer("by-token", ({token}) => `Bearer ${token.value.trim()}`);
offer("by-password", ({user, password}) =>
  `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user.value}:${password.value}`)))}`);

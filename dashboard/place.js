// The reader's place. All of it is in the address's fragment, so that a reload, Back and a shared link lead to it.
import {element} from "./page.js";

let shownHash;  // the address changes a moment before the page does

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const addressOf = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;

// For a move within a page, such as a search. It adds nothing for Back to go through.
export function adjustPlace(changes) {
  history.replaceState(history.state, "", addressOf({...place(), ...changes}));
  shownHash = location.hash;
  dispatchEvent(new Event("placeadjusted"));
}

export const link = (parts, text, attributes = {}) => element("a", {href: addressOf(parts), ...attributes}, text);

export const jobLink = (id) => link({job: id}, id, {class: "id"});

// The scroll position is kept with the history's entry, since the browser would restore it before the page is filled.
history.scrollRestoration = "manual";
const keepScroll = () => location.hash === shownHash && history.replaceState({scrolled: scrollY}, "");
addEventListener("scrollend", keepScroll);
addEventListener("click", keepScroll, true);

// For the start of a move to the place in the address. Gives how far the reader had scrolled there, if they had been there.
export function arrive() {
  shownHash = location.hash;
  return history.state?.scrolled ?? 0;
}

// Goes from one search to the next without loading the page, so that the map stays where it is.
import { toast } from "../toast.js";

export const events = new EventTarget();
let latest = 0;

// `inPlace` leaves the page's scroll and the map's view alone.
export async function go(address, { inPlace = false, replace = false } = {}) {
  const turn = ++latest;
  document.getElementById("found").ariaBusy = "true";
  try {
    const reply = await fetch(address);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (turn !== latest) return;

    const found = page.getElementById("found");
    if (!found?.querySelector("#map-data")) return location.assign(address);
    history[replace ? "replaceState" : "pushState"](null, "", reply.url + (inPlace ? location.hash : ""));
    const hadFocus = document.activeElement.closest("#found");
    show(found, page.title, inPlace);
    if (hadFocus && document.activeElement === document.body) refocus(found, new URL(address, location).hash);
  } catch {
    document.getElementById("found").ariaBusy = null;
    toast(gettext("The server cannot be reached."));
  }
}

// The address of a search, as workbench/search/addresses.py reads it.
export function addressOf({ text, filters, context, ...lists }) {
  const fields = Object.entries(lists).flatMap(([name, values]) => values.map((value) => [name, value]));
  if (text) fields.unshift(["text", text]);
  if (Object.keys(filters ?? {}).length) fields.push(["filters", JSON.stringify(filters)]);
  if (context) fields.push(["context", JSON.stringify(context)]);
  return `?${new URLSearchParams(fields)}`;
}

function show(found, title, inPlace) {
  if (inPlace) found.querySelector("[autofocus]")?.removeAttribute("autofocus");
  document.getElementById("found").replaceWith(found);
  document.title = title;
  htmx.process(found);

  if (!inPlace) {
    scrollTo(0, 0);
    found.querySelector("[autofocus]")?.focus();
  }
  events.dispatchEvent(new CustomEvent("shown", { detail: { inPlace } }));
}

// What had the focus is gone. After "More results", the keyboard goes on from the last result that there was.
function refocus(found, hash) {
  (document.getElementById(hash.slice(1))?.querySelector("button") ?? found).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("#found a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href, { inPlace: "inPlace" in link.dataset });
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("#found form:not([method=post])")) return;
  event.preventDefault();
  go(`?${new URLSearchParams(new FormData(event.target))}`);
});

addEventListener("popstate", () => location.reload());

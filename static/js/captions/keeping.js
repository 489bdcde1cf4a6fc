// Keeps typed text in the browser's storage: as a draft until it is saved, and then until the server has it.
import { call } from "../api.js";
import { toast } from "../toast.js";

const DRAFTS = `terrasift:draft:${document.body.dataset.person}:`;
const OUTBOX = `terrasift:caption:${document.body.dataset.person}:`;
const RETRY_MS = 1500;
const REFUSALS = [400, 404, 409];

export const events = new EventTarget();
export let trouble = null; // the ApiError that holds the outbox up
const refused = new Set(); // tried again at the next page load: someone else may be signed in for now
let sending = null;
let lastPosted = 0;

const read = (key) => JSON.parse(localStorage.getItem(key));
const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();

export const drafts = {
  get: (name) => read(DRAFTS + name),
  set: (name, draft) => localStorage.setItem(DRAFTS + name, JSON.stringify(draft)),
  drop: (name) => localStorage.removeItem(DRAFTS + name),
  under: (prefix) => keysUnder(DRAFTS + prefix).map(read),
};

// `subject` names what the request is about, for the page that made it.
export function post(subject, url, body) {
  lastPosted = Math.max(Date.now(), lastPosted + 1);
  const key = `${lastPosted}-${Math.random().toString(36).slice(2)}`;
  localStorage.setItem(OUTBOX + key, JSON.stringify({ subject, url, body: { ...body, key } }));
  flush();
}

export function pending() {
  const entries = keysUnder(OUTBOX).map((key) => ({ key, ...read(key) }));
  return entries.filter((entry) => entry.url && !refused.has(entry.key));
}

// Resolves when the server has everything.
export function flush() {
  sending ??= drain();
  return sending;
}

async function drain() {
  await null; // `sending` is set before it can be cleared.
  for (let entry; (entry = pending()[0]); ) {
    events.dispatchEvent(new Event("change"));
    trouble = await send(entry);
    if (!trouble) continue;

    events.dispatchEvent(new Event("change"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  [sending, trouble] = [null, null];
  events.dispatchEvent(new Event("change"));
}

// Returns an error that may pass.
async function send({ key, subject, url, body }) {
  try {
    const reply = await call("POST", url, body);
    localStorage.removeItem(key);
    if (reply?.outcome === "clashed") toast(gettext("Someone else changed that caption meanwhile. Both texts are kept for review."));
    if (reply?.outcome === "outdated") toast(gettext("Someone else changed that caption meanwhile, so it needs another look."));
  } catch (error) {
    if (!REFUSALS.includes(error.status)) return error;

    if (body.text) refused.add(key);
    else localStorage.removeItem(key);
    toast(body.text ? interpolate(gettext("A caption was refused, and is kept in this browser. %(cause)s"), { cause: error.message }, true) : error.message);
  }
  events.dispatchEvent(new CustomEvent("sent", { detail: subject }));
  return null;
}

flush();

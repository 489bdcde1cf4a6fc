// Votes wait here, in the browser's storage, until the server has them: through a reload, an outage or a sign-out.
// Each vote is an entry of its own, so two tabs never overwrite each other.
import { call } from "./api.js";
import { toast } from "./toast.js";

const PREFIX = `terrasift:vote:${document.body.dataset.person}:`;
const RETRY_MS = 1500;
const BATCH = 500;

export const events = new EventTarget();
export let trouble = null; // the ApiError that holds the votes up
let sending = null;
let lastPosted = 0;

// `route` is "queries/ID" or "class-sets/ID". Returns the vote's seq.
// A correction takes it from the clock, so the latest stands in whichever tab it was made.
// A first vote takes the lowest that it can, and so never unseats an answer that this tab has not seen.
export function post({ route, task, verdict, after, isCorrection }) {
  const seq = isCorrection ? Math.max(Date.now(), after + 1) : after + 1;
  const at = (lastPosted = Math.max(Date.now(), lastPosted + 0.01));
  localStorage.setItem(`${PREFIX}${task}:${at}`, JSON.stringify({ route, task, verdict, seq, at }));
  flush();
  return seq;
}

export function pending() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const votes = keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
  votes.forEach((vote) => (vote.route ??= `queries/${vote.query}`)); // as a page from before class sets left it
  return votes.filter((vote) => vote.task).sort((one, other) => one.at - other.at);
}

// Resolves when the server has every vote.
export function flush() {
  sending ??= drain();
  return sending;
}

async function drain() {
  await null; // Votes that one key press casts go in one request.
  let size = BATCH;
  for (let votes = pending(); votes.length; votes = pending()) {
    events.dispatchEvent(new Event("change"));
    const batch = votes.filter((vote) => vote.route === votes[0].route).slice(0, size);
    try {
      await send(batch);
      trouble = null;
    } catch (error) {
      const isRefused = error.status === 400 || error.status === 404;
      if (isRefused && batch.length > 1) size = 1; // One bad vote must not hold up the others.
      else if (isRefused) setAside(batch[0], error);
      else await waitOut(error);
    }
  }
  sending = null;
  trouble = null;
  events.dispatchEvent(new Event("change"));
}

async function send(batch) {
  const votes = batch.map(({ task, verdict, seq }) => ({ task, verdict, seq }));
  const { standing } = await call("POST", `/api/v1/${batch[0].route}/votes/`, { votes });
  batch.forEach((vote) => localStorage.removeItem(vote.key));
  events.dispatchEvent(new CustomEvent("stored", { detail: { route: batch[0].route, standing } }));
}

async function waitOut(error) {
  trouble = error;
  events.dispatchEvent(new Event("change"));
  await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}

// Tried again at the next page load: someone else may be signed in, in another tab, for now.
function setAside(vote, error) {
  localStorage.setItem(`refused:${vote.key}`, localStorage.getItem(vote.key));
  localStorage.removeItem(vote.key);
  toast(interpolate(gettext("A vote was refused, and is kept in this browser. %(cause)s"), { cause: error.message }, true));
}

for (const key of Object.keys(localStorage).filter((key) => key.startsWith(`refused:${PREFIX}`))) {
  localStorage.setItem(key.slice("refused:".length), localStorage.getItem(key));
  localStorage.removeItem(key);
}

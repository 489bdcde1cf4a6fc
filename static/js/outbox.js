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

// Returns the vote's seq. The clock orders votes across tabs, and `after` covers a clock that is behind.
export function post(query, task, verdict, after) {
  const seq = Math.max(Date.now(), after + 1);
  localStorage.setItem(`${PREFIX}${task}:${seq}`, JSON.stringify({ query, task, verdict, seq }));
  flush();
  return seq;
}

export function pending() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const votes = keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
  return votes.filter((vote) => vote.task).sort((one, other) => one.seq - other.seq);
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
    const batch = votes.filter((vote) => vote.query === votes[0].query).slice(0, size);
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
  await call("POST", `/api/v1/queries/${batch[0].query}/votes/`, { votes });
  batch.forEach((vote) => localStorage.removeItem(vote.key));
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
  toast(`A vote was refused, and is kept in this browser. ${error.message}`);
}

for (const key of Object.keys(localStorage).filter((key) => key.startsWith(`refused:${PREFIX}`))) {
  localStorage.setItem(key.slice("refused:".length), localStorage.getItem(key));
  localStorage.removeItem(key);
}

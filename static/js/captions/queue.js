// The describe page's tasks. A few are held ahead, with their images, so that the next one never waits.
import { call } from "../api.js";
import * as keeping from "./keeping.js";

const HELD = 6;
const LOOK_AGAIN_MS = 10_000;
const RETRY_MS = 1500;
const RENEW_MS = 120_000;

export class Queue {
  tasks; // the first is on show
  isWaiting = true;
  trouble = null;
  #done = []; // each with the text that was `typed`, and the one that was `saved`
  #asked = 0; // counts requests and steps, so that a reply from before a step is dropped
  #renewed = 0;
  #timer;
  #images = [];

  constructor({ claim, skip }, onChange) {
    Object.assign(this, { claimUrl: claim, skipUrl: skip, onChange });
    // A draft comes back even if its lease has lapsed.
    this.tasks = keeping.drafts.under(`${claim}:`).map((draft) => draft.task);
  }

  get current() {
    return this.tasks[0];
  }

  get canGoBack() {
    return this.#done.length > 0;
  }

  get text() {
    const task = this.current;
    return keeping.drafts.get(this.#subjectOf(task))?.text ?? task.typed ?? task.caption?.text ?? "";
  }

  set text(text) {
    keeping.drafts.set(this.#subjectOf(this.current), { task: this.current, text });
    if (Date.now() - this.#renewed > RENEW_MS) this.refill();
  }

  // `isChanged` is the decision of a model's caption of a pair, and otherwise null.
  save(text, isChanged) {
    const task = this.current;
    if (text !== task.saved || isChanged !== task.decided) keeping.post(this.#subjectOf(task), ...requestFor(task, text, isChanged));
    this.#finish({ ...task, saved: text, typed: text, decided: isChanged });
  }

  reject() {
    const task = this.current;
    keeping.post(this.#subjectOf(task), ...revision(task, { action: "reject" }));
    this.#finish({ ...task, saved: null });
  }

  skip() {
    const task = this.current;
    if (!task.saved) keeping.post(this.#subjectOf(task), this.skipUrl, { item: task.item, caption: task.caption?.id });
    this.#finish({ ...task, typed: this.text });
  }

  back() {
    if (!this.canGoBack) return;
    const task = this.#done.pop();
    this.tasks = [task, ...this.#without([task], this.tasks)];
    this.onChange();
  }

  async refill() {
    const asked = ++this.#asked;
    this.#renewed = Date.now();
    clearTimeout(this.#timer);
    await keeping.flush();
    if (asked !== this.#asked) return;

    const reply = await call("POST", this.claimUrl, { count: HELD }).catch((error) => ({ error }));
    if (asked !== this.#asked) return;
    if (reply.tasks) this.#take(reply.tasks);

    this.trouble = reply.error;
    if (reply.error || !this.current) this.#timer = setTimeout(() => this.refill(), reply.error ? RETRY_MS : LOOK_AGAIN_MS);
    this.onChange();
  }

  // What is on show, or has been worked on, stays. The rest follows the server.
  #take(held) {
    const kept = this.tasks.filter((task, place) => !place || task.typed || keeping.drafts.get(this.#subjectOf(task)));
    this.tasks = [...kept, ...this.#without(kept, held)];
    this.#images = this.tasks.map((task) => Object.assign(new Image(), { src: task.image }));
    this.isWaiting = false;
  }

  #finish(task) {
    keeping.drafts.drop(this.#subjectOf(task));
    this.#done.push(task);
    this.tasks.shift();
    this.isWaiting = !this.current;
    this.refill();
    this.onChange();
  }

  #without(known, tasks) {
    return tasks.filter((task) => !known.some((other) => this.#subjectOf(other) === this.#subjectOf(task)));
  }

  #subjectOf(task) {
    return `${this.claimUrl}:${task.item}:${task.caption?.id ?? ""}`;
  }
}

export const isAcceptance = (task, text, isChanged) =>
  !task.saved && text === task.caption?.text && isChanged === (task.caption.is_changed ?? null);

function requestFor(task, text, isChanged) {
  if (!task.caption) return [`/api/v1/items/${task.item}/captions/`, { text }];
  return revision(task, isAcceptance(task, text, isChanged) ? { action: "accept" } : { action: "edit", text, is_changed: isChanged });
}

const revision = ({ caption }, deed) => [`/api/v1/captions/${caption.id}/revisions/`, { ...deed, base: caption.revision }];

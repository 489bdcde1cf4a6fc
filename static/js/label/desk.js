// The state of the labelling page: its tasks, their verdicts, the cursor, and what undo would restore.
// A task here is the API's, plus `verdict` and `picture` ("loading", "loaded" or "failed").
import * as outbox from "../outbox.js";

export const PAGE_SIZE = 12;
const UNDO_STEPS = 200;

export class Desk {
  tasks = [];
  cursor = 0;
  isWaiting = true;
  #steps = [];
  #turn = 0; // counts page changes, so that a reply for a page that undo has left is dropped

  constructor(queue, onChange) {
    this.queue = queue;
    this.onChange = onChange;
    this.storageKey = `terrasift:page:${document.body.dataset.person}:${queue.route}`;
  }

  get current() {
    return this.tasks[this.cursor];
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  // Brings back the page as it was before a reload, with its answers as the server has them, less lapsed tasks.
  async start() {
    const saved = JSON.parse(sessionStorage.getItem(this.storageKey)) ?? [];
    const kept = await this.queue.asTheyStand(saved).catch(() => []);

    const firstOpen = kept.findIndex((task) => !task.verdict);
    if (firstOpen < 0) return this.turnPage();
    this.#show(kept.map((task) => ({ ...task, picture: "loading" })), firstOpen);
  }

  // Takes the server's word on what stands. Returns how many answers from here gave way to ones from elsewhere.
  accept(standing) {
    const known = new Set([...this.tasks, ...this.#steps.flatMap((step) => step.tasks)]);
    const isOverruled = (task, { task: id, seq, verdict }) => id === task.id && seq >= task.seq && verdict !== task.verdict;

    let overruled = 0;
    for (const task of known) {
      const vote = standing.find((vote) => isOverruled(task, vote));
      if (!vote) continue;

      Object.assign(task, { verdict: vote.verdict, seq: vote.seq });
      this.#steps.forEach((step) => (step.before = step.before.filter(([marked]) => marked !== task)));
      overruled += 1;
    }
    if (overruled) this.#save();
    return overruled;
  }

  moveTo(position) {
    if (position < 0 || position >= this.tasks.length) return;
    this.cursor = position;
    this.onChange();
  }

  markCurrent(verdict) {
    if (this.isWaiting || this.current?.picture !== "loaded") return;
    this.#mark([this.current], verdict);

    const after = [...this.tasks.slice(this.cursor + 1), ...this.tasks];
    const next = after.find((task) => !task.verdict && task.picture !== "failed");
    if (next) this.moveTo(this.tasks.indexOf(next));
    else this.turnPage();
  }

  // An image that has not loaded gets no vote. One that is still on its way goes to the next page.
  markRest(verdict) {
    if (this.isWaiting) return;
    const rest = this.tasks.filter((task) => !task.verdict && task.picture === "loaded");
    if (rest.length) this.#mark(rest, verdict);
    if (rest.length || !this.#stillLoading().length) this.turnPage();
  }

  undo() {
    const step = this.#steps.pop();
    if (!step) return;

    for (const [task, verdict] of step.before) this.#vote(task, verdict);
    this.#turn += 1;
    this.#giveBack(this.tasks.filter((task) => !task.verdict && !step.tasks.some(({ id }) => id === task.id)));
    this.#show(step.tasks, step.cursor);
  }

  async turnPage() {
    const turn = ++this.#turn;
    const kept = this.#stillLoading();
    this.isWaiting = true;
    this.#save();

    await this.givingBack;
    const fresh = await this.queue.fill(PAGE_SIZE, kept);
    if (turn !== this.#turn) return this.#giveBack(fresh.filter(({ id }) => !this.tasks.some((task) => task.id === id)));
    this.#show([...kept, ...fresh.map((task) => ({ ...task, verdict: "", picture: "loading" }))], 0);
  }

  #stillLoading() {
    return this.tasks.filter((task) => !task.verdict && task.picture === "loading");
  }

  #giveBack(tasks) {
    if (tasks.length) this.givingBack = this.queue.release(tasks);
  }

  #mark(tasks, verdict) {
    const before = tasks.map((task) => [task, task.verdict]);
    this.#steps = [...this.#steps.slice(-UNDO_STEPS), { tasks: this.tasks, cursor: this.cursor, before }];
    for (const task of tasks) this.#vote(task, verdict);
    this.#save();
  }

  #vote(task, verdict) {
    if (task.verdict === verdict) return;
    const vote = { route: this.queue.route, task: task.id, verdict: verdict || "withdrawn" };
    task.seq = outbox.post({ ...vote, after: task.seq, isCorrection: Boolean(task.verdict) });
    task.verdict = verdict;
  }

  #show(tasks, cursor) {
    Object.assign(this, { tasks, cursor, isWaiting: false });
    this.#save();
  }

  #save() {
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.tasks));
    this.onChange();
  }
}

// Fetches pages of a query's or a class set's queue, and waits out a lost connection.
import { call } from "../api.js";
import * as outbox from "../outbox.js";

const RETRY_MS = 1500;

export class Queue {
  #upcoming = []; // kept so that the browser does not drop their downloads
  #mayHoldUnseen = true; // after a reload, or a claim whose reply was lost

  constructor(route, onTrouble) {
    this.route = route;
    this.onTrouble = onTrouble;
  }

  // Tasks to fill a page of `size` that has `kept` on it already. The server chooses only once it has every vote.
  async fill(size, kept) {
    for (;;) {
      await outbox.flush();
      try {
        const tasks = await this.#fetch(size - kept.length, new Set(kept.map((task) => task.id)));
        this.onTrouble(null);
        return tasks;
      } catch (error) {
        this.#mayHoldUnseen = true;
        this.onTrouble(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  // Those of the tasks that are answered or still held, with the server's verdict and seq.
  async asTheyStand(tasks) {
    if (!tasks.length) return [];
    await outbox.flush();

    const filter = new URLSearchParams(tasks.map((task) => ["task", task.id]));
    const answered = (await call("GET", `/api/v1/${this.route}/votes/?${filter}`)).results;
    const open = (await this.#held()).map(({ id, seq }) => ({ task: id, seq, verdict: "" }));

    const standing = new Map([...answered, ...open].map(({ task, verdict, seq }) => [task, { verdict, seq }]));
    return tasks.filter((task) => standing.has(task.id)).map((task) => ({ ...task, ...standing.get(task.id) }));
  }

  release(tasks) {
    // If this fails, their leases lapse.
    return this.#call("POST", "release", { tasks: tasks.map((task) => task.id) }).catch(() => {});
  }

  // No flush here: that would report a change, upon which the page asks again.
  progress() {
    return this.#call("GET", "progress");
  }

  async #fetch(count, known) {
    const unseen = this.#mayHoldUnseen ? (await this.#held()).filter((task) => !known.has(task.id)) : [];
    const tasks = unseen.slice(0, count);
    this.#mayHoldUnseen = unseen.length > count;
    if (tasks.length === count) return tasks;

    const claimed = await this.#call("POST", "claim", { count: count - tasks.length });
    this.#upcoming = claimed.upcoming;
    // A kept task whose lease had lapsed can come again.
    return [...tasks, ...claimed.tasks.filter((task) => !known.has(task.id))];
  }

  // Called once the page's own images have come, so that it never competes with them.
  fetchAhead() {
    this.#upcoming = this.#upcoming.map((image) => (image instanceof Image ? image : Object.assign(new Image(), { src: image })));
  }

  async #held() {
    return (await this.#call("GET", "held")).tasks;
  }

  #call(method, action, body) {
    return call(method, `/api/v1/${this.route}/${action}/`, body);
  }
}

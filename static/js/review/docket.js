// The cases before an expert. Rulings go out behind the scenes, in order, and more cases come before they are needed.
import { call } from "../api.js";
import { toast } from "../toast.js";

const IN_RESERVE = 4;
const MOST_PASSED_OVER = 400;
const RETRY_MS = 3000;

export class Docket {
  cases = []; // elements, of which the first is shown
  skipped = [];
  left = 0; // how many are open, less those just ruled on
  isLoading = false;
  #steps = []; // what can be undone: a case, and the promise of its ruling's id unless it was skipped
  #sending = Promise.resolve();
  #unsent = new Set();
  #cameBack = new WeakSet();
  #turn = 0; // rises whenever a ruling is made or undone

  constructor(address, onChange) {
    Object.assign(this, { address, onChange });
  }

  get current() {
    return this.cases[0];
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  get isSending() {
    return this.#unsent.size > 0;
  }

  // The case in view stays, and so does one that came back. The rest give way to the server's latest order.
  accept(list, passedOver = []) {
    const kept = this.cases.filter((one, position) => !position || this.#cameBack.has(one));
    const known = new Set([...kept, ...passedOver].map((one) => one.dataset.case));
    const fresh = [...list.children].filter((one) => !known.has(one.dataset.case));

    this.cases = [...kept, ...fresh.map((one) => document.adoptNode(one))];
    for (const image of fresh.flatMap((one) => [...one.querySelectorAll("img")])) image.loading = "eager";
  }

  rule(query, decision) {
    const step = { shown: this.cases.shift() };
    const body = { item: Number(step.shown.dataset.item), ...decision };
    step.ruling = this.#send(() => call("POST", `/api/v1/queries/${query}/rulings/`, body)).then(
      (reply) => reply.ruling,
      (error) => this.#bringBack(step, error),
    );

    this.left -= 1;
    this.#moveOn(step);
  }

  skip() {
    if (!this.current) return;
    this.skipped.push(this.current);
    this.#moveOn({ shown: this.cases.shift() });
  }

  undo() {
    const step = this.#steps.pop();
    if (!step) return;

    this.skipped = this.skipped.filter((one) => one !== step.shown);
    this.#show(step.shown);
    if (step.ruling) {
      this.left += 1;
      const takeBack = async () => (await step.ruling) && call("POST", `/api/v1/rulings/${await step.ruling}/undo/`);
      this.#send(takeBack).catch((error) => say(gettext("The ruling on %(name)s still stands. %(reason)s"), step, error));
    }
    this.onChange();
  }

  takeUpSkipped() {
    this.#steps = this.#steps.filter((step) => step.ruling);
    this.skipped = [];
    this.refill();
  }

  async refill() {
    if (this.isLoading) return;
    this.isLoading = true;
    this.onChange();

    while (!(await this.#load().catch(() => false))) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    this.isLoading = false;
    this.onChange();
  }

  async #load() {
    await this.#sending;
    const [turn, earlier] = [this.#turn, new Set(this.#steps)];
    const address = new URL(this.address + location.search, location);
    const passedOver = [...this.skipped.slice(-MOST_PASSED_OVER), ...this.cases.slice(0, 1)];
    for (const one of passedOver) address.searchParams.append("without", one.dataset.id);

    const reply = await fetch(address, { headers: { "HX-Request": "true" } });
    if ([401, 403, 404].includes(reply.status)) location.reload();
    if (!reply.ok) return false;

    const list = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-open]");
    // The reply may not know of what the expert has done while it was on its way.
    this.accept(list, this.#steps.filter((step) => !earlier.has(step)).map((step) => step.shown));
    if (turn === this.#turn) this.left = Number(list.dataset.open);
    return this.current || turn === this.#turn || this.#load();
  }

  #send(request) {
    const sent = this.#sending.then(request);
    this.#turn += 1;
    this.#unsent.add(sent);
    this.#sending = sent.catch(() => {}).then(() => this.#unsent.delete(sent));
    return sent;
  }

  #moveOn(step) {
    this.#steps.push(step);
    this.onChange();
    if (this.cases.length <= IN_RESERVE) this.refill();
  }

  #show(shown) {
    this.#cameBack.add(shown);
    this.cases = [shown, ...this.cases.filter((one) => one.dataset.case !== shown.dataset.case)];
  }

  // With its note, as it was typed.
  #bringBack(step, error) {
    say(gettext("The ruling on %(name)s was not saved. %(reason)s"), step, error);
    if (!this.#steps.includes(step)) return;

    this.#steps = this.#steps.filter((one) => one !== step);
    this.left += 1;
    this.#show(step.shown);
    this.onChange();
  }
}

function say(pattern, step, error) {
  toast(interpolate(pattern, { name: step.shown.dataset.name, reason: error.message }, true));
}

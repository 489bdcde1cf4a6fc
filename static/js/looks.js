// Other looks at the images of a page: their keys, their buttons, and the state that they change.
// Colours and surroundings hold for every image. A date is one image's, and ends when the page moves on from it.
import { call } from "./api.js";
import { onKeys } from "./keys.js";
import * as viewer from "./viewer.js";

const KEYS = { f: "false", g: "ndvi", s: "around", d: "later", e: "earlier" };

export class Looks {
  #colours = "";
  #around = false;
  #step = 0; // how many dates on from its own
  #dated = null; // the item whose dates are being stepped through
  #bars;

  constructor(onChange) {
    const bar = document.getElementById("looks");
    this.#bars = [bar, viewer.addBar(Object.assign(bar.cloneNode(true), { id: "" }))];
    this.onChange = onChange;

    for (const one of this.#bars) one.addEventListener("click", (event) => this.#click(event));
    onKeys(Object.fromEntries(Object.entries(KEYS).map(([key, look]) => [key, () => this.#press(look)])));
    this.#offer(bar.dataset.offers);
  }

  // Says which item the date keys are for.
  pointAt(item) {
    if (item === this.#dated) return;
    [this.#dated, this.#step] = [item, 0];
  }

  of(item) {
    return { colours: this.#colours, around: this.#around, step: item === this.#dated ? this.#step : 0 };
  }

  async #offer(url) {
    // Without an answer every key is offered, and each image says what it lacks.
    const offers = await call("GET", url).catch(() => ({ infrared: true, surroundings: true, dates: true }));
    for (const bar of this.#bars) {
      bar.querySelectorAll("[data-needs]").forEach((button) => (button.hidden = !offers[button.dataset.needs]));
      bar.hidden = !Object.values(offers).some(Boolean);
    }
  }

  #click({ target, detail }) {
    const button = target.closest("[data-look]");
    if (button) this.#press(button.dataset.look);
    if (detail) button?.blur();
  }

  #press(look) {
    if (this.#bars[0].querySelector(`[data-look="${look}"]`).hidden) return;

    if (look === "around") this.#around = !this.#around;
    else if (look === "later" || look === "earlier") this.#step += look === "later" ? 1 : -1;
    else this.#colours = this.#colours === look ? "" : look;
    this.#draw();
    this.onChange();
  }

  #draw() {
    for (const bar of this.#bars) {
      bar.querySelector(".legend").hidden = this.#colours !== "ndvi";
      for (const button of bar.querySelectorAll("[aria-pressed]")) {
        button.ariaPressed = button.dataset.look === "around" ? this.#around : button.dataset.look === this.#colours;
      }
    }
  }
}

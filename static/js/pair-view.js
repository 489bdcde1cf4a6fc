// What the enlarged view does with a pair: side by side, swipe or blink, with its dates and a heat map of the change.
import { call } from "./api.js";
import { onKeys } from "./keys.js";
import { toast } from "./toast.js";

const MODES = ["beside", "swipe", "blink"];
const BLINK_MS = 650;

export class PairView {
  #source = "";
  #item = null;
  #isHot = false;
  #blinking;

  // `redraw` is called when the addresses or the sizes of the two panes have changed.
  constructor(dialog, redraw) {
    Object.assign(this, { dialog, redraw, stage: dialog.querySelector(".stage"), bar: dialog.querySelector(".pair-bar") });
    this.slider = this.bar.querySelector("input");
    this.#setMode(localStorage.getItem("pair-view") ?? MODES[0]);

    this.bar.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (button?.dataset.mode) this.#choose(button.dataset.mode);
      else if (button) this.#toggleHeat();
    });
    this.slider.addEventListener("input", () => this.#swipeTo(this.slider.valueAsNumber));
    // The keys that vote would otherwise stay with the slider.
    this.slider.addEventListener("pointerup", () => setTimeout(() => this.bar.querySelector("[data-mode=swipe]").focus()));
    dialog.addEventListener("close", () => clearInterval(this.#blinking));

    const nextMode = () => this.#choose(MODES[(MODES.indexOf(this.stage.dataset.mode) + 1) % MODES.length]);
    const step = (by) => () => (this.stage.dataset.mode === "swipe" ? this.#swipeTo(this.slider.valueAsNumber + by) : this.#flip());
    onKeys({ m: nextMode, h: () => this.#toggleHeat(), Comma: step(-10), Period: step(10) }, dialog);
  }

  // The addresses of the earlier and the later pane. The heat map lies over the later one.
  addresses(source) {
    this.#source = source.replace(/\/heat\/.*/, "/image/?v=plain");
    const item = source.match(/\/items\/(\d+)\//)[1];
    if (item !== this.#item) this.#name((this.#item = item));

    const later = this.#isHot ? `/api/v1/items/${item}/change/?side=after` : `${this.#source}&side=after`;
    return [`${this.#source}&side=before`, later];
  }

  opened() {
    this.#setMode(this.stage.dataset.mode);
  }

  async #name(item) {
    const dates = this.stage.querySelectorAll(".date");
    dates.forEach((date) => (date.textContent = ""));
    const sides = await call("GET", `/api/v1/items/${item}/sides/`).catch((error) => toast(error.message));
    if (sides && item === this.#item) [dates[0].textContent, dates[1].textContent] = [sides.before.date, sides.after.date];
  }

  #choose(mode) {
    localStorage.setItem("pair-view", mode);
    this.#setMode(mode);
    this.redraw();
  }

  #setMode(mode) {
    this.stage.dataset.mode = mode;
    this.slider.hidden = mode !== "swipe";
    this.bar.querySelectorAll("[data-mode]").forEach((button) => (button.ariaPressed = button.dataset.mode === mode));

    clearInterval(this.#blinking);
    const mayMove = this.dialog.open && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (mode === "blink" && mayMove) this.#blinking = setInterval(() => this.stage.toggleAttribute("data-earlier"), BLINK_MS);
  }

  // By hand, which also stops the blinking.
  #flip() {
    clearInterval(this.#blinking);
    this.stage.toggleAttribute("data-earlier");
  }

  #swipeTo(percent) {
    this.slider.value = percent;
    this.stage.style.setProperty("--swipe", `${this.slider.value}%`);
  }

  #toggleHeat() {
    this.bar.querySelector(".heat").ariaPressed = this.#isHot = !this.#isHot;
    this.redraw();
  }
}

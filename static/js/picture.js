// One item's image in the look that is asked for, or as near to it as the item allows.
import { call } from "./api.js";

const HAS_NO_SUCH_LOOK = [409, 410];

export class Picture {
  state = "loading"; // or "loaded" or "failed": of the look that was last asked for
  note = ""; // the date shown, and what the item lacks
  #look;
  #loading;
  #dates;

  // `image` is the address of the item's true colour.
  constructor(element, { item, image }, onSettle) {
    Object.assign(this, { element, item, image, onSettle, source: image });
  }

  show(look) {
    if (JSON.stringify(look) === JSON.stringify(this.#look)) return;
    this.#look = look;
    this.load();
  }

  async load() {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    const settle = (state) => () => {
      if (signal.aborted) return;
      this.state = state;
      this.onSettle();
    };

    this.state = "loading";
    try {
      const { source, notes } = await this.#choose(this.#look, signal);
      signal.throwIfAborted();
      Object.assign(this, { source, note: notes.join(" ") });
      Object.assign(this.element, { onload: settle("loaded"), onerror: settle("failed"), src: source });
    } catch {
      settle("failed")();
    }
  }

  async #choose({ colours, around, step }, signal) {
    const { scene, note } = step ? await this.#date(step) : {};
    const refusals = new Set();
    const wishes = [{ colours, around }, { around }, { colours }, {}];

    for (const source of new Set(wishes.map((wish) => this.#address({ ...wish, scene })))) {
      const refusal = source === this.image ? "" : await refusalOf(source, signal);
      if (!refusal) return { source, notes: [note, ...refusals].filter(Boolean) };
      refusals.add(refusal);
    }
    return { source: this.image, notes: [note, ...refusals, gettext("This is the image to judge.")] };
  }

  async #date(step) {
    const dates = (this.#dates ??= (await call("GET", `/api/v1/items/${this.item}/dates/`)).dates);
    if (dates.length < 2) return { note: gettext("No other date.") };

    const own = dates.findIndex((date) => date.is_own);
    const date = dates.at((own + step) % dates.length);
    const day = date.day ?? interpolate(gettext("No date: %(name)s"), date, true);
    const words = date.is_own
      ? gettext("%(day)s (%(number)s of %(total)s), the one to judge.")
      : gettext("%(day)s (%(number)s of %(total)s), for comparison.");
    const note = interpolate(words, { day, number: dates.indexOf(date) + 1, total: dates.length }, true);
    return date.is_own ? { note } : { scene: date.scene, note };
  }

  #address(wish) {
    const asked = new URLSearchParams(Object.entries(wish).filter(([, value]) => value));
    return asked.size ? `${this.image.replace("/image/", "/look/")}&${asked}` : this.image;
  }
}

// Why the item has no such look, or nothing if it has. The browser then keeps the image for the element.
async function refusalOf(source, signal) {
  const reply = await fetch(source, { signal });
  if (HAS_NO_SUCH_LOOK.includes(reply.status)) return (await reply.json()).detail;
  if (!reply.ok) throw new Error(`The server answered ${reply.status}.`);
  await reply.blob();
  return "";
}

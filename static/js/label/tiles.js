// Draws a desk's tasks.
import { PAGE_SIZE } from "./desk.js";

const MARKS = { yes: "✓ Yes", no: "✕ No", unsure: "? Unsure" };
const BUTTONS_HEIGHT = 30;

export class Tiles {
  columns = 4;
  #tileOf = new WeakMap();

  constructor(element, onPicture) {
    this.element = element;
    this.onPicture = onPicture;
    new ResizeObserver(() => this.#fit()).observe(element);
  }

  draw({ tasks, cursor }) {
    const tiles = tasks.map((task) => this.#tileOf.get(task) ?? this.#make(task));
    const shown = [...this.element.children];
    if (tiles.length !== shown.length || tiles.some((tile, position) => tile !== shown[position])) {
      this.element.replaceChildren(...tiles);
    }

    tasks.forEach((task, position) => {
      const tile = tiles[position];
      tile.className = `tile ${task.verdict}`;
      tile.ariaCurrent = position === cursor;
      tile.dataset.image = task.picture;
      tile.querySelector(".mark").textContent = MARKS[task.verdict] ?? "";
      for (const button of tile.querySelectorAll("[data-verdict]")) {
        button.ariaPressed = button.dataset.verdict === task.verdict;
      }
    });
  }

  positionOf(target) {
    return [...this.element.children].indexOf(target.closest(".tile"));
  }

  retry(task) {
    task.picture = "loading";
    this.#tileOf.get(task).querySelector("img").src = task.image;
    this.onPicture();
  }

  #make(task) {
    const tile = document.getElementById("tile").content.firstElementChild.cloneNode(true);
    const image = tile.querySelector("img");
    const settle = (state) => () => {
      task.picture = state;
      this.onPicture();
    };
    Object.assign(image, { onload: settle("loaded"), onerror: settle("failed"), alt: task.name, src: task.image });

    this.#tileOf.set(task, tile);
    return tile;
  }

  // The shape of grid that makes the images largest.
  #fit() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const side = (columns) => Math.min(width / columns, height / (PAGE_SIZE / columns) - BUTTONS_HEIGHT);
    this.columns = [2, 3, 4, 6].reduce((best, columns) => (side(columns) > side(best) ? columns : best));

    this.element.style.setProperty("--columns", this.columns);
    this.element.style.setProperty("--rows", PAGE_SIZE / this.columns);
  }
}

// Draws a desk's tasks.
import { Picture } from "../picture.js";
import { ANSWERS } from "./answers.js";
import { PAGE_SIZE } from "./desk.js";

const BUTTONS_HEIGHT = document.getElementById("tile").content.querySelector("figcaption button") ? 30 : 0;
const IMAGES_ACROSS = "pairs" in document.body.dataset ? 2 : 1;

export class Tiles {
  columns = 4;
  #tileOf = new WeakMap();
  #pictureOf = new WeakMap();

  constructor(element, looks, onPicture) {
    this.element = element;
    this.looks = looks;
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
      const [tile, picture] = [tiles[position], this.pictureOf(task)];
      picture.show(this.looks.of(task.item));
      task.picture = picture.state;

      const { mark, tone } = ANSWERS[task.verdict] ?? { mark: "", tone: "open" };
      tile.className = `tile ${tone}`;
      tile.ariaCurrent = position === cursor;
      tile.dataset.image = task.picture;
      tile.querySelector(".note").textContent = picture.note;
      tile.querySelector(".mark").textContent = mark;
      for (const button of tile.querySelectorAll("[data-verdict]")) {
        button.ariaPressed = button.dataset.verdict === task.verdict;
      }
    });
  }

  pictureOf(task) {
    return this.#pictureOf.get(task);
  }

  positionOf(target) {
    return [...this.element.children].indexOf(target.closest(".tile"));
  }

  retry(task) {
    this.pictureOf(task).load();
    this.onPicture();
  }

  #make(task) {
    const tile = document.getElementById("tile").content.firstElementChild.cloneNode(true);
    const image = Object.assign(tile.querySelector("img"), { alt: task.name });

    this.#pictureOf.set(task, new Picture(image, task, this.onPicture));
    this.#tileOf.set(task, tile);
    return tile;
  }

  // The shape of grid that makes the images largest.
  #fit() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const side = (columns) => Math.min(width / columns / IMAGES_ACROSS, height / (PAGE_SIZE / columns) - BUTTONS_HEIGHT);
    this.columns = [2, 3, 4, 6].reduce((best, columns) => (side(columns) > side(best) ? columns : best));

    this.element.style.setProperty("--columns", this.columns);
    this.element.style.setProperty("--rows", PAGE_SIZE / this.columns);
  }
}

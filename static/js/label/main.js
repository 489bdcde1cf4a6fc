// Connects the labelling page's keys and buttons to its desk.
import { onKeys, singlePress } from "../keys.js";
import { Looks } from "../looks.js";
import * as outbox from "../outbox.js";
import { toast } from "../toast.js";
import * as viewer from "../viewer.js";
import { keysOf } from "./answers.js";
import { Desk } from "./desk.js";
import { Queue } from "./queue.js";
import { sayCurrent, showProgress, showSaving } from "./status.js";
import { Tiles } from "./tiles.js";

const LOOK_AGAIN_MS = 5000;
const PROGRESS_DELAY_MS = 150; // lets the next page's claim go first

const element = document.getElementById("desk");
const waiting = document.getElementById("waiting");
const aim = document.getElementById("aim"); // In a class set: while it is pressed, the next class goes to all the rest.
const queue = new Queue(element.dataset.route, showSaving);
const desk = new Desk(queue, draw);
const looks = new Looks(draw);
const tiles = new Tiles(document.getElementById("tiles"), looks, draw);
const isSingleRest = singlePress();
const isSingleClick = singlePress();
let lookAgain, progressTimer;

function draw() {
  const isEmpty = !desk.tasks.length;
  looks.pointAt(desk.current?.item);
  tiles.draw(desk);
  tiles.element.hidden = isEmpty;
  waiting.hidden = !isEmpty;
  element.ariaBusy = desk.isWaiting;
  element.querySelector('[data-do="undo"]').disabled = !desk.canUndo;
  sayCurrent(desk);

  clearTimeout(lookAgain);
  if (isEmpty && !desk.isWaiting) {
    waiting.textContent = gettext("Nothing is left for you here. New images and second opinions will appear by themselves.");
    lookAgain = setTimeout(() => desk.turnPage(), LOOK_AGAIN_MS);
  }

  if (desk.tasks.every((task) => task.picture !== "loading")) queue.fetchAhead();
  if (viewer.isOpen() && viewer.shownName() !== desk.current?.name) zoom();
  if (viewer.isOpen()) viewer.follow(tiles.pictureOf(desk.current));

  // For the page's other scripts.
  const detail = { task: desk.current, isWaiting: desk.isWaiting, isDone: isEmpty && !desk.isWaiting };
  element.dispatchEvent(new CustomEvent("drawn", { detail }));
}

function zoom() {
  if (!desk.current) return viewer.close();

  const picture = tiles.pictureOf(desk.current);
  viewer.open(picture.source, desk.current.name);
  viewer.follow(picture);
}

// "The rest" are images in plain sight: not in the focus view, not behind the zoom, and not a page that a
// double press has only just brought up.
function markRest(verdict) {
  if (!isRestInSight() || !isSingleRest()) return;
  aimAtRest(false);

  const failed = desk.tasks.filter((task) => task.picture === "failed" && !task.verdict).length;
  const words = ngettext("%(failed)s image did not load, and got no vote.", "%(failed)s images did not load, and got no vote.", failed);
  if (failed) toast(interpolate(words, { failed }, true));
  desk.markRest(verdict);
}

function isRestInSight() {
  return element.dataset.view === "grid" && !viewer.isOpen();
}

function aimAtRest(isAimed) {
  if (aim) aim.ariaPressed = isAimed && isRestInSight() && !desk.isWaiting;
}

// Unsure and unusable are said of one image at a time.
function answer(verdict) {
  const isForRest = aim?.ariaPressed === "true" && isRestInSight() && !["unsure", "unusable"].includes(verdict);
  if (isForRest) return markRest(verdict);

  aimAtRest(false);
  desk.markCurrent(verdict);
}

function setView(view) {
  element.dataset.view = localStorage["terrasift:view"] = view;
  document.getElementById("other-view").textContent = view === "grid" ? gettext("Focus view") : gettext("Grid view");
  aimAtRest(false);
}

function updateProgress() {
  clearTimeout(progressTimer);
  progressTimer = setTimeout(() => queue.progress().then(showProgress, () => {}), PROGRESS_DELAY_MS);
}

const rowStep = () => (element.dataset.view === "grid" ? tiles.columns : 1);
const actions = {
  aimAtRest: () => aimAtRest(aim.ariaPressed === "false"),
  undo: () => (aim?.ariaPressed === "true" ? aimAtRest(false) : desk.undo()),
  retry: () => tiles.retry(desk.current),
  switchView: () => setView(element.dataset.view === "grid" ? "focus" : "grid"),
  zoom,
};

onKeys({
  ...keysOf("verdict", answer),
  ...keysOf("rest", markRest),
  ...(aim && { a: actions.aimAtRest }),
  v: actions.switchView,
  z: zoom,
  Backspace: actions.undo,
  "Ctrl+z": actions.undo,
  ArrowLeft: () => desk.moveTo(desk.cursor - 1),
  ArrowRight: () => desk.moveTo(desk.cursor + 1),
  ArrowUp: () => desk.moveTo(desk.cursor - rowStep()),
  ArrowDown: () => desk.moveTo(desk.cursor + rowStep()),
});

element.addEventListener("click", ({ target, detail }) => {
  desk.moveTo(tiles.positionOf(target));
  const button = target.closest("button");
  const isSecondClick = !isSingleClick() && detail > 1;

  // The second half of a double click would land on the next image, or on the next page.
  if (button?.dataset.verdict && !isSecondClick) answer(button.dataset.verdict);
  if (button?.dataset.rest) markRest(button.dataset.rest);
  if (button?.dataset.do) actions[button.dataset.do]();
  if (detail) button?.blur();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && aimAtRest(false));
element.addEventListener("dblclick", ({ target }) => target.matches("img") && zoom());
window.addEventListener("online", () => desk.tasks.filter((task) => task.picture === "failed").forEach((task) => tiles.retry(task)));

outbox.events.addEventListener("change", () => {
  showSaving();
  if (!outbox.pending().length) updateProgress();
});

outbox.events.addEventListener("stored", ({ detail }) => {
  const overruled = detail.route === queue.route && desk.accept(detail.standing);
  if (overruled) toast(gettext("You had answered some of these otherwise in another tab. Those answers stand."));
});

setView(localStorage["terrasift:view"] ?? "grid");
updateProgress();
desk.start();

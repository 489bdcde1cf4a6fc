// The enlarged view of one image, or of a pair, whose two panes zoom and move together.
import { onKeys } from "./keys.js";
import { PairView } from "./pair-view.js";

const MAX_SCALE = 32;
const STEP_PIXELS = 80;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const dialog = document.getElementById("viewer");
const stage = dialog.querySelector(".stage");
const images = [...stage.querySelectorAll("img")];
const pane = stage.querySelector(".pane");
const note = stage.appendChild(Object.assign(document.createElement("span"), { className: "note" }));
const pair = images.length > 1 ? new PairView(dialog, redraw) : null;
let source = null;
let shown = [];
let view = { x: 0, y: 0, scale: 1 };

export const isOpen = () => dialog.open;
export const close = () => dialog.close();
export const shownName = () => dialog.querySelector(".name").textContent;
export const addBar = (bar) => dialog.appendChild(bar);

export function open(address, name) {
  dialog.querySelector(".name").textContent = name;
  [shown, note.textContent] = [[], ""];
  show(address);

  if (!dialog.open) dialog.showModal();
  pair?.opened();
  move({ x: 0, y: 0, scale: 1 });
}

// Shows a Picture as it now is. The view stays where it was, so that two looks at one spot can be compared.
export function follow(picture) {
  stage.dataset.image = picture.state;
  if (picture.state === "loading") return;

  note.textContent = picture.state === "failed" ? gettext("Not loaded, so no vote.") : picture.note;
  show(picture.source);
}

// The thumbnail shows at once, and the full image takes its place when it has come.
function show(address) {
  source = address;
  (pair?.addresses(source) ?? [source]).forEach((wanted, at) => {
    if (wanted === shown[at]) return;
    images[at].src = shown[at] = wanted;
    if (wanted.includes("/change/")) return;

    const full = new Image();
    full.onload = () => shown[at] === wanted && (images[at].src = full.src);
    full.src = `${wanted}&full=1`;
  });
}

function redraw() {
  show(source);
  move(view);
}

function move({ x, y, scale }) {
  const within = (offset, side) => Math.min(0, Math.max(side * (1 - scale), offset));
  view = { x: within(x, pane.clientWidth), y: within(y, pane.clientHeight), scale };
  images.forEach((image) => (image.style.transform = `translate(${view.x}px, ${view.y}px) scale(${scale})`));
}

function zoom(factor, across = pane.clientWidth / 2, y = pane.clientHeight / 2) {
  const x = across % pane.clientWidth; // The second pane may lie beside the first.
  const scale = Math.min(MAX_SCALE, Math.max(1, view.scale * factor));
  const grown = scale / view.scale;
  move({ x: x - (x - view.x) * grown, y: y - (y - view.y) * grown, scale });
}

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.clientX, event.clientY - stage.offsetTop);
});

// One pointer drags, and two pinch.
const pointers = new Map();
const placeOf = ({ clientX, clientY }) => ({ x: clientX, y: clientY - stage.offsetTop });
const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y) || 1;

stage.addEventListener("pointerdown", (event) => {
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, placeOf(event));
});
stage.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));

stage.addEventListener("pointermove", (event) => {
  const [was, now] = [pointers.get(event.pointerId), placeOf(event)];
  if (!was) return;

  const other = [...pointers.values()].find((place) => place !== was);
  pointers.set(event.pointerId, now);
  if (other) zoom(distance(now, other) / distance(was, other), other.x, other.y);
  else move({ ...view, x: view.x + now.x - was.x, y: view.y + now.y - was.y });
});

// Until the image is zoomed, the arrows are the page's.
dialog.addEventListener("keydown", (event) => {
  const [right, down] = ARROWS[event.key] ?? [];
  if (right === undefined || view.scale === 1 || event.target.matches("input")) return;

  event.preventDefault();
  event.stopPropagation();
  move({ ...view, x: view.x - right * STEP_PIXELS, y: view.y - down * STEP_PIXELS });
});

dialog.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) close();
  if (target.dataset.zoomBy) zoom(Number(target.dataset.zoomBy));
});

// Keys that the open view takes do not reach the page behind it.
const closer = () => zoom(1.5);
const further = () => zoom(1 / 1.5);
onKeys({ z: close, Equal: closer, NumpadAdd: closer, Minus: further, NumpadSubtract: further }, dialog);

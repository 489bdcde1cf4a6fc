// Connects the describe page's box, keys and buttons to its queue.
import { onKeys, singlePress } from "../keys.js";
import { Looks } from "../looks.js";
import { Picture } from "../picture.js";
import { toast } from "../toast.js";
import * as viewer from "../viewer.js";
import * as keeping from "./keeping.js";
import { isAcceptance, Queue } from "./queue.js";
import { hasWords, hush, isComposing, saveOnEnter, showSaving, tidy } from "./typing.js";

const byId = (id) => document.getElementById(id);
const element = byId("describing");
const frame = byId("frame");
const box = element.querySelector("textarea");
const decision = byId("decision").querySelector("input");
const isChanged = () => (byId("decision").hidden ? null : decision.checked);
const queue = new Queue(element.dataset, draw);
const looks = new Looks(draw);
const isSinglePress = singlePress();
let shown, picture;

function draw() {
  const task = queue.current;
  element.dataset.task = task ? (task.caption ? "review" : "write") : "none";
  element.ariaBusy = !task && queue.isWaiting;
  element.querySelector('[data-do="back"]').disabled = !queue.canGoBack;
  showSaving(byId("saving"), queue.trouble);

  if (task !== shown) show((shown = task));
  if (!task) return;

  byId("accept").hidden = !isAcceptance(task, tidy(box.value), isChanged());
  byId("save").hidden = !byId("accept").hidden;
  drawPicture();
}

function show(task) {
  const others = task?.caption?.alternatives ?? [];
  byId("alternatives").hidden = !others.length;
  byId("alternatives").replaceChildren(byId("alternatives").firstElementChild, ...others.map(buttonFor));
  showModel(task);
  if (!task) return;

  // An element of its own, so that the last image never stands beside this text.
  const image = Object.assign(new Image(), { alt: task.name, draggable: false });
  frame.querySelector("img").replaceWith(image);
  picture = new Picture(image, task, draw);

  byId("name").textContent = task.name;
  box.value = queue.text;
  hush(box);
  box.focus();
}

function showModel(task) {
  const { model, is_changed: said = null } = task?.caption ?? {};
  byId("model").hidden = element.querySelector('[data-do="reject"]').hidden = !model;
  byId("model").textContent = model ? interpolate(gettext("Written by the model %s"), [model]) : "";
  byId("decision").hidden = said === null;
  decision.checked = task?.decided ?? said;
}

function drawPicture() {
  looks.pointAt(shown.item);
  picture.show(looks.of(shown.item));
  frame.dataset.image = picture.state;
  frame.querySelector(".note").textContent = picture.state === "failed" ? gettext("The image has not loaded.") : picture.note;
  if (viewer.isOpen()) viewer.follow(picture);
}

function buttonFor(text) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  button.addEventListener("click", () => {
    box.value = queue.text = text;
    box.focus();
    draw();
  });
  return button;
}

// The second half of a double press would accept a caption that nobody has read.
function save(event) {
  event.preventDefault();
  const text = tidy(box.value);
  const isFresh = isSinglePress();
  if (!queue.current || (!isFresh && text === (queue.current.caption?.text ?? "")) || !hasWords(box)) return;

  if (isAcceptance(queue.current, text, isChanged()) && picture.state !== "loaded") {
    if (picture.state === "failed") picture.load();
    return toast(gettext("The image has not loaded."));
  }
  queue.save(text, isChanged());
}

const actions = {
  skip: () => queue.current && queue.skip(),
  reject: () => queue.current?.caption?.model && picture.state === "loaded" && queue.reject(),
  decide: () => byId("decision").hidden || decision.click(),
  back: () => queue.back(),
  zoom() {
    if (!queue.current) return;
    viewer.open(picture.source, shown.name);
    viewer.follow(picture);
  },
};

document.addEventListener("keydown", (event) => {
  if (isComposing(event) || viewer.isOpen()) return;
  if (event.key === "Escape") box.blur();

  const action = event.altKey && { ArrowDown: actions.skip, ArrowUp: actions.back, KeyX: actions.reject, KeyC: actions.decide }[event.code];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

onKeys({ z: actions.zoom, c: () => box.focus() });
saveOnEnter(element);
element.addEventListener("submit", save);
element.addEventListener("click", ({ target, detail }) => detail < 2 && actions[target.closest("[data-do]")?.dataset.do]?.());
frame.addEventListener("dblclick", actions.zoom);
box.addEventListener("input", () => {
  queue.text = box.value;
  draw();
});
decision.addEventListener("change", draw);
keeping.events.addEventListener("change", draw);
window.addEventListener("online", () => picture?.state === "failed" && picture.load());

queue.refill();
draw();

// Connects the expert's keys and buttons to the docket, and shows its first case.
import { onKeys, singlePress } from "./keys.js";
import { Looks } from "./looks.js";
import { Picture } from "./picture.js";
import { Docket } from "./review/docket.js";
import { toast } from "./toast.js";
import * as viewer from "./viewer.js";

const byId = (id) => document.getElementById(id);
const bench = byId("bench");
const docket = new Docket(bench.dataset.more, draw);
const looks = new Looks(draw);
const pictures = new WeakMap();
const isSinglePress = singlePress();
const inCase = (selector) => docket.current?.querySelector(selector);
let enlarged = null;

function pictureIn(frame) {
  if (!pictures.has(frame)) {
    const { item, source } = frame.parentElement.dataset;
    frame.append(Object.assign(document.createElement("span"), { className: "note" }));
    pictures.set(frame, new Picture(frame.querySelector("img"), { item, image: source }, draw));
  }
  return pictures.get(frame);
}

function draw() {
  if (bench.firstChild !== (docket.current ?? null)) showCase();

  const isEmpty = !docket.current;
  byId("left").textContent = docket.left > 0 ? interpolate(gettext("%(count)s left"), { count: docket.left }, true) : "";
  byId("undo").disabled = !docket.canUndo;
  byId("skip").disabled = isEmpty;
  byId("loading").hidden = !isEmpty || !docket.isLoading;
  byId("only-skipped").hidden = !isEmpty || docket.isLoading || !docket.skipped.length;
  byId("none-left").hidden = !isEmpty || docket.isLoading || docket.skipped.length > 0;
  drawPictures();

  // The counts below come into view now.
  if (isEmpty && !docket.isLoading && docket.canUndo) htmx.ajax("GET", location.href, { target: "#browse", select: "#browse", swap: "outerHTML" });
}

function showCase() {
  viewer.close();
  bench.replaceChildren(...docket.cases.slice(0, 1));
  isSinglePress(); // A key that was meant for the case before must not decide this one.
}

function drawPictures() {
  const frames = [...bench.querySelectorAll(".exhibits .picture")];
  const current = viewer.isOpen() && frames.includes(enlarged) ? enlarged : frames[0];
  looks.pointAt(current && pictureIn(current).item);

  for (const frame of frames) {
    const picture = pictureIn(frame);
    picture.show(looks.of(picture.item));
    frame.dataset.image = picture.state;
    frame.querySelector(".note").textContent = picture.note;
  }
  if (viewer.isOpen() && current === enlarged) viewer.follow(pictureIn(current));
}

function rule(button) {
  const [note, example] = [inCase("[name=note]").value.trim(), inCase("[name=example]").checked];
  const { query, verdict, inAllClasses } = button.dataset;
  docket.rule(query, { verdict, example, in_all_classes: Boolean(inAllClasses), note: note || undefined });
}

function ruleByKey(key) {
  const [button, frame] = [inCase(`[data-key="${key}"]`), inCase(".subject .picture")];
  if (!button || (viewer.isOpen() && enlarged !== frame) || !isSinglePress()) return;

  if (pictureIn(frame).state === "loaded") rule(button);
  else toast(gettext("This image has not loaded. To rule without seeing it, use the buttons."));
}

const digits = [..."0123456789"].flatMap((digit) => ["Digit", "Numpad"].map((row) => [row + digit, () => ruleByKey(digit)]));
onKeys({
  ...Object.fromEntries(digits),
  y: () => ruleByKey("y"),
  n: () => ruleByKey("n"),
  z: () => inCase(".subject .picture")?.click(),
  c: () => inCase("[name=note]")?.focus(),
  t: () => inCase("[name=example]")?.click(),
  ArrowRight: () => isSinglePress() && docket.skip(),
  Backspace: () => docket.undo(),
  "Ctrl+z": () => docket.undo(),
});

// The keys rule again once the note is written, or the box is ticked.
bench.addEventListener("keydown", (event) => {
  if (event.target.matches("input") && ["Enter", "Escape"].includes(event.key) && !event.isComposing) event.target.blur();
});
bench.addEventListener("change", ({ target }) => target.matches("[name=example]") && target.blur());

// page.js has opened the viewer by the time that a click on a picture reaches the window.
window.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-verdict]");
  if (button && (detail < 2 || isSinglePress())) rule(button);
  if (target.closest(".picture")) {
    enlarged = target.closest(".picture");
    drawPictures();
  }
});

byId("undo").addEventListener("click", () => docket.undo());
byId("skip").addEventListener("click", () => docket.skip());
byId("again").addEventListener("click", () => docket.takeUpSkipped());
byId("viewer").addEventListener("close", drawPictures);
window.addEventListener("beforeunload", (event) => docket.isSending && event.preventDefault());

const first = byId("first-cases").content.firstElementChild;
docket.left = Number(first.dataset.open);
docket.accept(first);
draw();

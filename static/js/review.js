// Keys for the first dispute on the review page, and other looks at them all.
import { onKeys, singlePress } from "./keys.js";
import { Looks } from "./looks.js";
import { Picture } from "./picture.js";
import { toast } from "./toast.js";
import * as viewer from "./viewer.js";

const isSinglePress = singlePress();
const first = (selector) => document.querySelector(`.dispute ${selector}`);
const looks = new Looks(draw);
const pictures = new WeakMap();
let enlarged = null;

function pictureIn(frame) {
  if (!pictures.has(frame)) {
    const subject = frame.closest(".dispute").dataset;
    frame.append(Object.assign(document.createElement("span"), { className: "note" }));
    pictures.set(frame, new Picture(frame.querySelector("img"), { item: subject.item, image: subject.source }, draw));
  }
  return pictures.get(frame);
}

function draw() {
  const current = viewer.isOpen() && enlarged ? enlarged : first(".picture");
  looks.pointAt(current && pictureIn(current).item);

  for (const frame of document.querySelectorAll(".dispute .picture")) {
    const picture = pictureIn(frame);
    picture.show(looks.of(picture.item));
    frame.dataset.image = picture.state;
    frame.querySelector(".note").textContent = picture.note;
  }
  if (viewer.isOpen() && current) viewer.follow(pictureIn(current));
}

function rule(verdict) {
  const frame = first(".picture");
  if (!frame || (viewer.isOpen() && enlarged !== frame) || !isSinglePress()) return;
  if (pictureIn(frame).state !== "loaded") return toast("This image has not loaded. To rule without seeing it, use the buttons.");

  viewer.close();
  first(`button[value="${verdict}"]`).click();
}

onKeys({ y: () => rule("yes"), n: () => rule("no"), z: () => first(".picture")?.click() });

// page.js, which runs first, has opened the viewer.
document.addEventListener("click", ({ target }) => {
  if (!target.closest(".picture")) return;
  enlarged = target.closest(".picture");
  draw();
});
document.addEventListener("htmx:afterSettle", draw);
document.getElementById("viewer").addEventListener("close", draw);
draw();

// Keys for the first dispute on the review page.
import { onKeys, singlePress } from "./keys.js";
import { toast } from "./toast.js";
import * as viewer from "./viewer.js";

const isSinglePress = singlePress();
const first = (selector) => document.querySelector(`.dispute ${selector}`);

function rule(verdict) {
  const picture = first("img");
  const isAnotherEnlarged = viewer.isOpen() && viewer.shownName() !== first(".picture")?.dataset.enlarge;
  if (!picture || isAnotherEnlarged || !isSinglePress()) return;
  if (!picture.naturalWidth) return toast("This image has not loaded. To rule without seeing it, use the buttons.");

  viewer.close();
  first(`button[value="${verdict}"]`).click();
}

onKeys({ y: () => rule("yes"), n: () => rule("no"), z: () => first(".picture")?.click() });

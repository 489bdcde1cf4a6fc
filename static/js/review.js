// Keys for the first dispute on the review page.
import { onKeys, singlePress } from "./keys.js";
import * as viewer from "./viewer.js";

const isSinglePress = singlePress();
const first = (selector) => document.querySelector(`.dispute ${selector}`);

function rule(verdict) {
  const picture = first("img");
  const isAnotherEnlarged = viewer.isOpen() && viewer.shownName() !== first(".picture")?.dataset.enlarge;
  if (!picture?.naturalWidth || isAnotherEnlarged || !isSinglePress()) return;

  viewer.close();
  first(`button[value="${verdict}"]`).click();
}

onKeys({ y: () => rule("yes"), n: () => rule("no"), z: () => first(".picture")?.click() });

// Between pages, asks whether other work is more useful. Whoever pressed "Start" is moved on, and others are offered it.
import { call } from "./api.js";
import { toast } from "./toast.js";

const SPENT_MS = 5 * 60_000;
const SPENT_KEY = `terrasift:spent:${document.body.dataset.person}`;

const desk = document.getElementById("desk");
const box = document.getElementById("moving-on");
const offer = document.getElementById("offer");
const aside = box.parentElement;
const query = Number(box.dataset.query);
const hasStarted = new URLSearchParams(location.search).has("started");

let isNewPage = true;
let isDone = false;
let isTouched = false; // They have begun on this page, and may finish it.
let isMoveDue = false;
let turn = 0;

desk.addEventListener("drawn", ({ detail }) => {
  if (detail.isWaiting) isNewPage = true;
  if (detail.isWaiting || !isNewPage) return;

  [isNewPage, isDone, isTouched] = [false, detail.isDone, false];
  if (!isDone && box.parentElement === desk) box.hidden = true;
  remember(isDone);

  const next = isMoveDue ? moveOn : look;
  isMoveDue = false;
  next().catch(() => {}); // The desk reports a lost connection, and the next page asks again.
});

for (const type of ["keydown", "click"]) document.addEventListener(type, () => (isTouched = true), { capture: true });
offer.querySelector("button").addEventListener("click", () => moveOn().catch((error) => toast(error.message)));

async function look() {
  const asked = ++turn;
  const filter = new URLSearchParams([["query", query], ...spent().map((id) => ["spent", id])]);
  const advice = await call("GET", `${box.dataset.start}?${filter}`);
  if (asked !== turn) return;
  if (advice.hindrance) remember(false); // It may be opened again at any moment.

  const isOutOfDate = !isDone && advice.wording !== box.dataset.wording;
  if (!(advice.move && hasStarted)) return isOutOfDate ? announceEdit() : show(advice);
  if (isDone || isOutOfDate || !(isTouched || isNewPage)) return moveOn();
  isMoveDue = true;
}

async function moveOn() {
  const advice = await call("POST", box.dataset.start, { query, spent: spent() });
  if (!advice.move) return show(advice);

  const search = new URLSearchParams({ started: 1, announce: advice.move, left: query });
  // In this page's place: going back to it would only move them on again.
  location.replace(`${advice.work.page}?${search}`);
}

function announceEdit() {
  const search = new URLSearchParams(location.search);
  search.set("announce", "reworded");
  location.replace(`?${search}`);
}

function show({ work, move, hindrance }) {
  const hasRunOut = isDone && move && !hindrance;
  setText(box.querySelector("#hindrance"), hasRunOut ? gettext("Nothing is left for you in this query.") : (hindrance?.words ?? ""));
  if (move) setText(offer.querySelector("span"), interpolate(gettext("More useful now: “%(title)s”."), { title: work.title.slice(0, 120) }, true));

  offer.hidden = !move;
  box.querySelector("#ways-out").hidden = !isDone;
  box.hidden = !move && !hindrance;

  const place = isDone ? desk : aside;
  if (box.parentElement !== place) place.prepend(box);
}

// A screen reader would say the same words again each time that they were set.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Queries that have just given this tab nothing, so that it is not sent back and forth between two of them.
function spent() {
  const times = JSON.parse(sessionStorage.getItem(SPENT_KEY)) ?? {};
  return Object.keys(times).filter((id) => Date.now() - times[id] < SPENT_MS);
}

function remember(isSpent) {
  const times = JSON.parse(sessionStorage.getItem(SPENT_KEY)) ?? {};
  sessionStorage.setItem(SPENT_KEY, JSON.stringify({ ...times, [query]: isSpent ? Date.now() : undefined }));
}

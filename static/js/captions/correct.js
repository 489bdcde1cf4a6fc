// On the labelling page: turns the query's nearly right text into a caption of the current item.
import { onKeys } from "../keys.js";
import { toast } from "../toast.js";
import * as keeping from "./keeping.js";
import { complain, hasWords, hush, saveOnEnter, tidy } from "./typing.js";

const template = document.getElementById("correcting");
const desk = document.getElementById("desk");
const query = Number(template.dataset.query);
const [button, dialog] = document.importNode(template.content, true).children;
const box = dialog.querySelector("textarea");

const OPEN = `terrasift:correcting:${document.body.dataset.person}:${query}`;
const saved = new Map(); // by item, so that a slip can be put right
const subjectOf = (task) => `correct:${query}:${task.item}`;
let current, shown;

function open(task) {
  if (!task) return;
  shown = task;
  sessionStorage.setItem(OPEN, JSON.stringify(task));

  Object.assign(dialog.querySelector("img"), { src: task.image, alt: task.name });
  box.value = keeping.drafts.get(subjectOf(task)) ?? saved.get(task.item) ?? template.dataset.text;
  hush(box);
  dialog.showModal();
  box.setSelectionRange(box.value.length, box.value.length);
}

function save(event) {
  event.preventDefault();
  const text = tidy(box.value);
  if (!hasWords(box)) return;
  if (text === tidy(template.dataset.text)) return complain(box, gettext("Change the text first. If it fits as it is, answer yes."));

  keeping.post(subjectOf(shown), `/api/v1/items/${shown.item}/captions/`, { text, query });
  keeping.drafts.drop(subjectOf(shown));
  saved.set(shown.item, text);
  dialog.close();
  toast(gettext("The caption is kept. The image still takes your answer as before."));
}

// The sidebar that includes the template is hidden on a tablet.
desk.querySelector("#saving").before(button);
document.body.append(dialog);

desk.addEventListener("drawn", ({ detail }) => {
  current = detail.isWaiting ? null : detail.task;
  button.disabled = !current;
});
button.addEventListener("click", () => open(current));
onKeys({ c: () => open(current) });

saveOnEnter(dialog);
box.addEventListener("input", () => keeping.drafts.set(subjectOf(shown), box.value));
dialog.addEventListener("submit", save);
dialog.addEventListener("keydown", (event) => event.stopPropagation());
dialog.addEventListener("close", () => dialog.open || sessionStorage.removeItem(OPEN));
dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());

open(JSON.parse(sessionStorage.getItem(OPEN)));

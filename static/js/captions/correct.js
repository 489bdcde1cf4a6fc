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
const classes = dialog.querySelector("select"); // the query, and the rest of its class set
const startingText = () => tidy(classes.selectedOptions[0].text);

const OPEN = `terrasift:correcting:${document.body.dataset.person}:${query}`;
const saved = new Map(); // by item, so that a slip can be put right
const subjectOf = (task) => `correct:${query}:${task.item}`;
const typed = () => ({ text: box.value, query: classes.value });
let current, shown;

function open(task) {
  if (!task) return;
  shown = task;
  sessionStorage.setItem(OPEN, JSON.stringify(task));

  Object.assign(dialog.querySelector("img"), { src: task.image, alt: task.name });
  const earlier = keeping.drafts.get(subjectOf(task)) ?? saved.get(task.item);
  const answered = classes.options[Number(task.verdict) - 1]; // A class's verdict is its number.
  classes.value = earlier?.query ?? answered?.value ?? classes.value;
  box.value = earlier?.text ?? startingText();
  hush(box);
  dialog.showModal();
  box.setSelectionRange(box.value.length, box.value.length);
}

function save(event) {
  event.preventDefault();
  const text = tidy(box.value);
  if (!hasWords(box)) return;
  if (text === startingText()) return complain(box, gettext("Change the text first. If it fits as it is, answer yes."));

  keeping.post(subjectOf(shown), `/api/v1/items/${shown.item}/captions/`, { text, query: Number(classes.value) });
  keeping.drafts.drop(subjectOf(shown));
  saved.set(shown.item, typed());
  dialog.close();
  toast(gettext("The caption is kept. Answer for the image as usual."));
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
box.addEventListener("input", () => keeping.drafts.set(subjectOf(shown), typed()));
classes.addEventListener("change", () => {
  if ([...classes.options].some((option) => tidy(option.text) === box.value)) box.value = startingText();
});
dialog.addEventListener("submit", save);
dialog.addEventListener("keydown", (event) => event.stopPropagation());
dialog.addEventListener("close", () => dialog.open || sessionStorage.removeItem(OPEN));
dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());

open(JSON.parse(sessionStorage.getItem(OPEN)));

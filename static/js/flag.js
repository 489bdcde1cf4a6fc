// Lets an annotator ask an expert about the current image. What is typed stays in the browser until the server has it.
import { call } from "./api.js";
import { onKeys } from "./keys.js";
import { toast } from "./toast.js";

const button = document.getElementById("flag");
const dialog = document.getElementById("flagging");
const form = dialog.querySelector("form");
const failure = dialog.querySelector(".failure");
const DRAFT = `terrasift:flag:${document.body.dataset.person}:${dialog.dataset.url}`;
let current = null; // the desk's task
let flagged = null; // the dialog's, which stays when the desk moves on

function open(task, comment = "") {
  if (!task || dialog.open) return;

  flagged = { id: task.id, name: task.name, image: task.image };
  dialog.querySelector(".name").textContent = task.name;
  dialog.querySelector("img").src = task.image;
  [form.comment.value, failure.hidden] = [comment, true];
  dialog.showModal();
}

// A comment that was not sent comes back before a new one is begun.
function resume() {
  const draft = JSON.parse(localStorage.getItem(DRAFT));
  if (draft) open(draft.task, draft.comment);
}

function begin() {
  resume();
  open(current);
}

function keepDraft() {
  if (form.comment.value) localStorage.setItem(DRAFT, JSON.stringify({ task: flagged, comment: form.comment.value }));
  else localStorage.removeItem(DRAFT);
}

function discard() {
  localStorage.removeItem(DRAFT);
  dialog.close();
}

async function send(event) {
  event.preventDefault();
  if (form.ariaBusy) return;

  form.ariaBusy = "true";
  try {
    await call("POST", dialog.dataset.url, { task: flagged.id, comment: form.comment.value });
    discard();
    toast(gettext("Sent to the experts. Answer as best you can, or say that you are unsure."));
  } catch (error) {
    const words = interpolate(gettext("Not sent, and your comment is kept. %(reason)s"), { reason: error.message }, true);
    [failure.textContent, failure.hidden] = [words, false];
    if (!dialog.open) toast(words);
  } finally {
    form.ariaBusy = null;
  }
}

// Both come with the help on keys, which a tablet does not show.
document.getElementById("saving").before(button);
document.body.append(dialog);

document.getElementById("desk").addEventListener("drawn", ({ detail }) => {
  current = detail.task;
  button.disabled = !current;
});

dialog.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (event.target !== form.comment || event.key !== "Enter" || event.shiftKey || event.isComposing) return;

  event.preventDefault();
  form.requestSubmit();
});

dialog.querySelector("[data-cancel]").addEventListener("click", discard);
form.addEventListener("input", keepDraft);
form.addEventListener("submit", send);
button.addEventListener("click", begin);
onKeys({ q: begin });
resume();

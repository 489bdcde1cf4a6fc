// Edits, accepts and rejects captions in the experts' list.
import * as keeping from "./keeping.js";
import { hasWords, saveOnEnter, showSaving, tidy } from "./typing.js";

const main = document.querySelector("main");
const boxOf = (row) => row.querySelector("textarea");

// A draft keeps the revision that it started from, so that it cannot overwrite a later one unseen.
function restoreDrafts() {
  for (const row of main.querySelectorAll(".caption")) {
    const draft = keeping.drafts.get(row.id);
    if (draft && boxOf(row).value !== draft.text) boxOf(row).value = draft.text;
  }
}

const baseOf = (row) => keeping.drafts.get(row.id)?.base ?? Number(row.dataset.revision);

function requestFor(row, action) {
  if (action === "reject") return { action, base: Number(row.dataset.revision) };

  const [box, language] = [boxOf(row), row.querySelector('[name="language"]')];
  const named = language.value === language.defaultValue ? "" : language.value;
  const decision = row.querySelector('[name="is_changed"]');
  const isAsShown = tidy(box.value) === box.defaultValue && !named && decision?.checked === decision?.defaultChecked;
  if (isAsShown && action === "accept") return { action, base: Number(row.dataset.revision) };
  return hasWords(box) && { action: "edit", base: baseOf(row), text: tidy(box.value), language: named, is_changed: decision?.checked };
}

main.addEventListener("input", ({ target }) => {
  const row = target.closest(".caption");
  if (!row || target !== boxOf(row)) return;

  if (target.value === target.defaultValue) keeping.drafts.drop(row.id);
  else keeping.drafts.set(row.id, { text: target.value, base: baseOf(row) });
});

main.addEventListener("submit", (event) => {
  const row = event.target.closest(".caption");
  if (!row) return;
  event.preventDefault();

  const request = requestFor(row, event.submitter?.value);
  if (!request) return;
  keeping.post(row.id, `/api/v1/captions/${row.dataset.caption}/revisions/`, request);
  keeping.drafts.drop(row.id);
  row.ariaBusy = "true";
});

async function redraw(id) {
  const row = document.getElementById(id);
  if (!row) return;

  const hadFocus = row.contains(document.activeElement);
  await htmx.ajax("GET", row.dataset.row, { source: row, target: row, swap: "outerHTML" });
  restoreDrafts();
  if (hadFocus && document.activeElement === document.body) document.getElementById(id).querySelector('[value="edit"]').focus();
}

keeping.events.addEventListener("sent", ({ detail }) => redraw(detail).catch(() => {}));
keeping.events.addEventListener("change", () => showSaving(document.getElementById("saving")));
saveOnEnter(main);
restoreDrafts();

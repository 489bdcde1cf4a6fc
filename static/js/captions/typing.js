// What every box for a caption does.
import * as keeping from "./keeping.js";

// Safari ends a composition before it reports the key that ended it, and marks that key with 229 only.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const tidy = (text) => text.trim().replace(/\s+/g, " ");

// Enter saves, unless it picks an input method's candidate. Held down, it saves once.
export function saveOnEnter(within) {
  within.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event) || !event.target.matches('textarea[name="text"]')) return;
    event.preventDefault();
    if (!event.repeat) event.target.form.requestSubmit();
  });
}

// Says `complaint` beside the box, until the next key or `hush`.
export function complain(box, complaint) {
  box.setCustomValidity(complaint);
  box.reportValidity();
  box.addEventListener("input", () => hush(box), { once: true });
}

export const hush = (box) => box.setCustomValidity("");

export function hasWords(box) {
  const isWorded = /[\p{L}\p{N}]/u.test(box.value);
  if (!isWorded) complain(box, gettext("Write a few words first."));
  return isWorded;
}

export function showSaving(element, trouble = null) {
  const error = keeping.trouble ?? trouble;
  element.className = error ? "failure" : "muted";

  if (error?.needsSignIn) {
    const href = `/sign-in/?next=${encodeURIComponent(location.pathname)}`;
    const link = Object.assign(document.createElement("a"), { href, text: gettext("Sign in") });
    element.replaceChildren(gettext("You are signed out. What you typed is kept in this browser."), " ", link);
  } else if (error) {
    element.textContent = interpolate(gettext("%(cause)s What you typed is kept in this browser. Trying again…"), { cause: error.message }, true);
  } else {
    element.textContent = keeping.pending().length ? gettext("Saving…") : gettext("All saved");
  }
}

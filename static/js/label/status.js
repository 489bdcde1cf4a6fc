// What the labelling page says about saving, about progress, and to a screen reader.
import * as outbox from "../outbox.js";
import { ANSWERS } from "./answers.js";

const byId = (id) => document.getElementById(id);

export function showSaving(trouble) {
  const waiting = outbox.pending().length;
  const error = outbox.trouble ?? trouble;
  const words = ngettext("%(waiting)s answer is kept in this browser.", "%(waiting)s answers are kept in this browser.", waiting);
  const kept = waiting ? ` ${interpolate(words, { waiting }, true)}` : "";
  const saving = byId("saving");

  saving.className = error ? "failure" : "muted";
  if (error?.needsSignIn) {
    const href = `/sign-in/?next=${encodeURIComponent(location.pathname)}`;
    const link = Object.assign(document.createElement("a"), { href, text: gettext("Sign in") });
    saving.replaceChildren(gettext("You are signed out."), `${kept} `, link);
  } else if (error) {
    saving.replaceChildren(error.message, `${kept} `, gettext("Trying again…"));
  } else {
    saving.textContent = waiting ? gettext("Saving…") : gettext("All saved");
  }
}

// A query's progress has a curve, and a class set's a count for each class.
export function showProgress(progress) {
  const { seen, found, curve, by_class: byClass, dry_run: count } = progress;
  byId("seen").textContent = seen.toLocaleString();
  byId("found").textContent = found.toLocaleString();
  byId("ingesting").hidden = !progress.is_ingesting;

  const hint = gettext("No match in the last %(count)s images. This may be a good place to stop.");
  Object.assign(byId("stop-hint"), { textContent: interpolate(hint, { count }, true), hidden: !progress.suggests_stopping });

  document.querySelectorAll("[data-found]").forEach((cell, position) => (cell.textContent = byClass[position]?.toLocaleString()));
  const points = curve?.map(([x, y]) => `${(100 * x) / (seen || 1)},${40 - (40 * y) / (found || 1)}`);
  byId("curve")?.setAttribute("points", points.join(" "));
}

// The cursor is not the browser's focus, so its moves would go unheard.
export function sayCurrent({ tasks, cursor, current }) {
  const words = gettext("Image %(number)s of %(count)s: %(name)s. %(answer)s");
  const details = { number: cursor + 1, count: tasks.length, name: current?.name, answer: ANSWERS[current?.verdict]?.mark ?? "" };
  const said = current ? interpolate(words, details, true) : "";
  if (byId("current").textContent !== said) byId("current").textContent = said;
}

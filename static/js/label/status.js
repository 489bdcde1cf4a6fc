// What the labelling page says about saving and about progress.
import * as outbox from "../outbox.js";

const byId = (id) => document.getElementById(id);

export function showSaving(trouble) {
  const waiting = outbox.pending().length;
  const error = outbox.trouble ?? trouble;
  const kept = waiting ? ` ${waiting} ${waiting === 1 ? "answer is" : "answers are"} kept in this browser.` : "";
  const saving = byId("saving");

  saving.className = error ? "failure" : "muted";
  if (error?.needsSignIn) {
    const href = `/sign-in/?next=${encodeURIComponent(location.pathname)}`;
    saving.replaceChildren(`You are signed out.${kept} `, Object.assign(document.createElement("a"), { href, text: "Sign in" }));
  } else if (error) {
    saving.textContent = `${error.message}${kept} Trying again…`;
  } else {
    saving.textContent = waiting ? "Saving…" : "All saved";
  }
}

export function showProgress(progress) {
  const { seen, found, curve } = progress;
  byId("seen").textContent = seen.toLocaleString();
  byId("found").textContent = found.toLocaleString();
  byId("dry-run").textContent = progress.dry_run;
  byId("stop-hint").hidden = !progress.suggests_stopping;
  byId("ingesting").hidden = !progress.is_ingesting;

  const points = curve.map(([x, y]) => `${(100 * x) / (seen || 1)},${40 - (40 * y) / (found || 1)}`);
  byId("curve").setAttribute("points", points.join(" "));
}

// Corrections on the page of one's own answers. They go through the outbox, as first votes do.
import * as outbox from "./outbox.js";
import { toast } from "./toast.js";

const history = document.getElementById("history");

function show(card, verdict, seq) {
  card.dataset.seq = seq;
  card.querySelectorAll("[data-verdict]").forEach((button) => (button.ariaPressed = button.dataset.verdict === verdict));
}

history.addEventListener("click", ({ target }) => {
  const verdict = target.dataset.verdict;
  if (!verdict || target.ariaPressed === "true") return;

  const card = target.closest("[data-task]");
  const [task, after] = [card.dataset.task, card.dataset.seq].map(Number);
  show(card, verdict, outbox.post({ route: history.dataset.route, task, verdict, after, isCorrection: true }));
});

outbox.events.addEventListener("change", () => {
  const cause = outbox.trouble?.message;
  if (cause) toast(interpolate(gettext("%(cause)s Your corrections are kept in this browser."), { cause }, true));
});

for (const vote of outbox.pending().filter(({ route }) => route === history.dataset.route)) {
  const card = history.querySelector(`[data-task="${vote.task}"]`);
  if (card) show(card, vote.verdict, vote.seq);
}

// What every page does, driven by data- attributes.
import { call } from "./api.js";
import { flush } from "./outbox.js";
import { toast } from "./toast.js";
import * as viewer from "./viewer.js";

// Votes that an earlier page could not send go now.
if (document.body.dataset.person) flush();

document.querySelector("[data-submit-at-once]")?.submit();

// Reloading a page that shows a secret must not send its form again: the new link would end the one that was passed on.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address);

// A field that sent its form gets the focus back, so that the keyboard goes on from there.
const changed = sessionStorage.getItem("changed");
sessionStorage.removeItem("changed");
const namesakes = changed ? [...document.getElementsByName(changed)] : [];
(namesakes.find((field) => field.checked) ?? namesakes[0])?.focus();

const reloadAfter = document.querySelector("[data-reload-after]")?.dataset.reloadAfter;
if (reloadAfter) setTimeout(() => document.activeElement.matches("input") || location.reload(), 1000 * reloadAfter);

document.addEventListener("click", ({ target }) => {
  const picture = target.closest("[data-enlarge]");
  if (picture) viewer.open(picture.querySelector("img").getAttribute("src"), picture.dataset.enlarge);
  if (target.matches("[data-copy]")) copy(target.parentElement.querySelector(".secret"));
});

// The address is left alone: some pages keep their state in its hash.
document.addEventListener("click", (event) => {
  if (!event.target.matches("a.skip")) return;
  event.preventDefault();

  const landing = document.querySelector(event.target.hash);
  if (landing.tabIndex < 0) {
    landing.tabIndex = -1;
    landing.addEventListener("blur", () => landing.removeAttribute("tabindex"), { once: true });
  }
  landing.focus();
});

// navigator.clipboard is missing over plain HTTP, which is how an office shares the server.
function copy(element) {
  getSelection().selectAllChildren(element);
  if (document.execCommand("copy")) toast(gettext("Copied."));
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit-on-change]")) return;
  if (target.type !== "file") sessionStorage.setItem("changed", target.name);
  target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  else if (form.dataset.post) {
    event.preventDefault();
    postToApi(form, event.submitter);
  }
});

// The form goes to the API as JSON, and the page's #live part is drawn again.
async function postToApi(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await call("POST", form.dataset.post, Object.fromEntries(new FormData(form, button)));
    form.reset();
    await htmx.ajax("GET", location.href, { target: "#live", select: "#live", swap: "outerHTML" });
  } catch (error) {
    if (error?.needsSignIn) location.reload();
    else toast(error?.message ?? gettext("The page could not be brought up to date. Reload it."));
  } finally {
    form.ariaBusy = null;
  }
}

// The search page's own controls: the form that narrows it, the outlines, and the heat maps.
import { toast } from "../toast.js";

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-narrow] [name=by]")) return;
  target.form.querySelectorAll("fieldset").forEach((fields, position) => {
    fields.hidden = fields.disabled = position !== target.selectedIndex;
  });
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.heat && !target.ariaBusy) toggleHeat(target);
});

// An image that is not square leaves margins in its frame, and its outline must not count them.
document.addEventListener("load", ({ target }) => fitOutline(target), true);
document.querySelectorAll(".framed img").forEach(fitOutline);

function fitOutline(image) {
  const outline = image.closest?.(".framed")?.querySelector(".outline");
  if (!outline || !image.naturalWidth) return;

  const side = Math.max(image.naturalWidth, image.naturalHeight);
  outline.style.width = `${(100 * image.naturalWidth) / side}%`;
  outline.style.height = `${(100 * image.naturalHeight) / side}%`;
}

async function toggleHeat(button) {
  const image = button.closest(".card").querySelector("img");
  image.dataset.plain ??= image.getAttribute("src");
  const wanted = button.ariaPressed === "true" ? image.dataset.plain : button.dataset.heat;

  button.ariaBusy = "true"; // A disabled one would lose the focus.
  try {
    await Object.assign(new Image(), { src: wanted }).decode();
    image.src = wanted;
    button.ariaPressed = wanted === button.dataset.heat;
  } catch {
    toast(gettext("The heat map could not be made."));
  }
  button.ariaBusy = null;
}

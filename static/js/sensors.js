// Previews a sensor's bands and stretch as they are changed, and saves them.
import { call } from "./api.js";
import { toast } from "./toast.js";

for (const form of document.querySelectorAll("[data-sensor]")) {
  const url = form.dataset.sensor;
  const asked = () => new URLSearchParams(new FormData(form));

  const showPreviews = () => {
    for (const image of form.querySelectorAll("[data-place]")) image.src = `${url}preview/?place=${image.dataset.place}&${asked()}`;
  };

  // Other bands have other values, so their stretch is measured anew.
  const measure = async () => {
    const bands = new URLSearchParams(asked().getAll("bands").map((band) => ["bands", band]));
    const { low, high, gamma } = await call("GET", `${url}stretch/?${bands}`);
    for (const [name, values] of Object.entries({ low, high, gamma: [gamma] })) {
      form.querySelectorAll(`[name="${name}"]`).forEach((input, position) => (input.value = values[position]));
    }
  };

  form.addEventListener("change", async ({ target }) => {
    if (target.name === "bands") await measure().catch((error) => toast(error.message));
    showPreviews();
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [bands, low, high] = ["bands", "low", "high"].map((name) => asked().getAll(name));
    call("PUT", url, { bands, low, high, gamma: asked().get("gamma") }).then(
      () => location.assign(form.dataset.done),
      (error) => toast(error.message),
    );
  });

  showPreviews();
}

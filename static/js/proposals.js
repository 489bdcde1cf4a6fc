// One box ticks all the proposals, and the buttons wait until one is ticked.
const all = document.getElementById("tick-all");
const boxes = [...document.querySelectorAll('[name="proposals"]')];

function showTicks() {
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  document.querySelectorAll("[data-needs-tick]").forEach((button) => (button.disabled = !ticked));
}

if (all) {
  all.form.addEventListener("change", ({ target }) => {
    if (target === all) boxes.forEach((box) => (box.checked = all.checked));
    showTicks();
  });
  addEventListener("pageshow", showTicks);
  showTicks();
}

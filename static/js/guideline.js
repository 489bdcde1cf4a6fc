// While a guideline example is enlarged, a key must not vote on the image that it hides.
const viewer = document.getElementById("viewer");
let showsExample = false;

document.addEventListener("click", ({ target }) => (showsExample ||= Boolean(target.closest(".guideline-examples .picture"))));
viewer.addEventListener("keydown", (event) => showsExample && event.stopPropagation());
viewer.addEventListener("close", () => (showsExample = false));

// The answers that the page offers, read from its buttons: yes and no for a query, and numbers for a class set.

const buttons = (selector) =>
  [document.getElementById("tile").content, document.getElementById("desk")].flatMap((part) => [...part.querySelectorAll(selector)]);

// By verdict: the words that a tile then shows, and the class that colours it.
export const ANSWERS = Object.fromEntries(
  buttons("[data-verdict]").map(({ dataset, className }) => [dataset.verdict, { mark: dataset.mark, tone: className }]),
);

// Key bindings that call `action` with the value of each button's data attribute of that name.
export function keysOf(name, action) {
  const bindings = buttons(`[data-${name}]`).flatMap(({ dataset }) =>
    dataset.keys.split(" ").map((key) => [key, () => action(dataset[name])]),
  );
  return Object.fromEntries(bindings);
}

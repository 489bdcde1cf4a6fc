// Single-key shortcuts that work whatever the keyboard's language.

const DOUBLE_PRESS_MS = 300;

// Makes a check that fails when it is called again at once: the second press would judge something not yet seen.
export function singlePress() {
  let last = -Infinity;
  return () => {
    if (performance.now() - last < DOUBLE_PRESS_MS) return false;
    last = performance.now();
    return true;
  };
}

// Bindings are named by a lower-case letter or by KeyboardEvent.code. Only arrows repeat when held.
export function onKeys(bindings, within = document) {
  within.addEventListener("keydown", (event) => {
    if (event.altKey || event.target.matches?.("input, textarea, select")) return;

    const name = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + nameOf(event);
    const action = bindings[name];
    if (!action) return;

    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || name.startsWith("Arrow")) action();
  });
}

// An input method reports the key as "Process", and a Cyrillic layout as its own letter. The key's place serves then.
function nameOf({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^Numpad\d$/.test(code) && !/^(\d|Process)$/.test(key)) return key; // With Num Lock off, these are arrows.
  const isOtherSign = /^[!-~]$/.test(key) && code.startsWith("Key");
  return isOtherSign ? key : code.replace(/^Key(.)$/, (_, letter) => letter.toLowerCase());
}

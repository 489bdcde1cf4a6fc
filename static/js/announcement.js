// Holds a new question up until it has been read. Only "Begin" ends it, and only after the hands have been still.
{
  const STILL_MS = 1000;
  const dialog = document.getElementById("announcement");
  const button = document.getElementById("begin");
  const listening = new AbortController();
  const { signal } = listening;
  const isReady = () => button.ariaDisabled !== "true";
  let timer;

  const waitForStillness = () => {
    button.ariaDisabled = "true";
    clearTimeout(timer);
    timer = setTimeout(() => (button.ariaDisabled = "false"), STILL_MS);
  };

  const begin = () => {
    if (!isReady()) return waitForStillness();
    listening.abort();
    dialog.close();

    const address = new URL(location);
    ["announce", "left"].forEach((name) => address.searchParams.delete(name));
    history.replaceState(null, "", address);
  };

  // The page's own keys are heard on the document, which these never reach.
  const onKey = (event) => {
    event.stopPropagation();
    if (event.target.closest("#viewer")) return;

    const isBegin = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "b" : event.code === "KeyB";
    if (event.key === "Escape") event.preventDefault();
    if (isBegin && !event.ctrlKey && !event.metaKey) begin();
    else if (event.key.length === 1 && event.target !== button) waitForStillness();
  };

  document.body.addEventListener("keydown", onKey, { signal });
  dialog.addEventListener("pointerdown", () => isReady() || waitForStillness(), { signal });
  dialog.addEventListener("close", () => dialog.showModal(), { signal });
  button.addEventListener("click", begin, { signal });

  dialog.showModal();
  waitForStillness();
}

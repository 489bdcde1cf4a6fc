// Starts the download of the export that was just asked for, once it is whole.
function downloadIfReady() {
  const asked = location.hash.match(/^#download-(\d+)$/)?.[1];
  const link = asked && document.querySelector(`[data-download="${asked}"]`);
  if (!link) return;

  history.replaceState(null, "", location.pathname);
  link.click();
}

downloadIfReady();
document.addEventListener("htmx:afterSettle", downloadIfReady);

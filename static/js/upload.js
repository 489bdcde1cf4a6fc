// Sends files a few at a time, so that ingest starts early and a dropped connection loses little.
import { call } from "./api.js";

const FILES_AT_ONCE = 50;
const BYTES_AT_ONCE = 64 * 2 ** 20;

const input = document.querySelector("[data-upload]");
const progress = document.getElementById("upload-progress");

input?.addEventListener("change", async () => {
  const files = [...input.files];
  input.value = "";
  if (!files.length) return;

  let sent = 0;
  let jobs = 0;
  const counted = (words) => interpolate(words, { sent, total: files.length }, true);
  try {
    show(counted(ngettext("Uploading %(total)s file", "Uploading %(total)s files", files.length)));
    input.dataset.upload ||= await newProject();
    const project = encodeURIComponent(input.dataset.upload);

    for (const batch of batches(files)) {
      const form = new FormData();
      batch.forEach((file) => form.append("files", file));
      jobs += (await call("POST", `/api/v1/projects/${project}/uploads/`, form)).jobs.length;
      sent += batch.length;
      show(counted(gettext("Uploaded %(sent)s of %(total)s")), sent / files.length);
    }
    if (!jobs) show(gettext("None of these files is an image, a zip or a STAC file."), 0);
    else location.assign(`/projects/${project}/imagery/`);
  } catch (error) {
    const soFar = counted(gettext("%(sent)s of %(total)s files were sent. Sending one again does no harm."));
    show(`${error.message} ${soFar}`, sent / files.length);
  }
});

async function newProject() {
  const { name, encoder } = Object.fromEntries(new FormData(document.getElementById("new-project")));
  return (await call("POST", "/api/v1/projects/", { name, encoder })).name;
}

function* batches(files) {
  let batch = [];
  let bytes = 0;
  for (const file of files) {
    if (batch.length === FILES_AT_ONCE || (batch.length && bytes + file.size > BYTES_AT_ONCE)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(file);
    bytes += file.size;
  }
  yield batch;
}

function show(message, share) {
  progress.hidden = false;
  progress.querySelector("span").textContent = message;
  if (share === undefined) progress.querySelector("progress").removeAttribute("value");
  else progress.querySelector("progress").value = share;
}

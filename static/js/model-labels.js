// htmx says nothing when a request fails, and an expert must not take a lost ruling for a stored one.
import { toast } from "./toast.js";

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => toast(gettext("That ruling was not saved. Try again, or reload the page.")));
}

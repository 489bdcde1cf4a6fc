// Calls to the server's API, as the signed-in person.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status; // 0 when no reply came
  }

  get needsSignIn() {
    return this.status === 401;
  }

  get mayPass() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

const TIMEOUT_MS = 30_000;

export async function call(method, url, body) {
  const isForm = body instanceof FormData;
  const headers = { Accept: "application/json", "X-CSRFToken": csrfToken() };
  if (!isForm) headers["Content-Type"] = "application/json";

  let reply, text;
  try {
    const signal = isForm ? undefined : AbortSignal.timeout(TIMEOUT_MS);
    reply = await fetch(url, { method, headers, signal, body: isForm ? body : JSON.stringify(body) });
    text = await reply.text();
  } catch {
    throw new ApiError(gettext("The server cannot be reached."), 0);
  }

  const data = reply.headers.get("Content-Type")?.includes("json") && text ? JSON.parse(text) : null;
  if (!reply.ok) throw new ApiError(data?.detail ?? interpolate(gettext("The server answered %(status)s."), reply, true), reply.status);
  return data;
}

// Read for each call: signing in again in another tab changes it.
function csrfToken() {
  return document.cookie.match(/(?:^|; )terrasift_csrf=([^;]+)/)?.[1] ?? "";
}

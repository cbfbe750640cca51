// How a save queue reaches the server, and what it tells the person when it cannot.

import { refusalMessage } from "./base.js";
import { element } from "./dom.js";

const OUTAGES = {
  offline: "The server cannot be reached. Keep working: saving resumes by itself.",
  failing: "The server cannot save at the moment. Keep working: saving resumes by itself.",
  heldUp: "The server is storing a large import or deletion. Keep working: saving resumes by itself.",
  signedOut: "You are signed out. Saving resumes once you ",
};

/** Posts through htmx. Resolves to the server's JSON, with `outage` or `refusal` set if it did not succeed. */
export async function post(source, url, values) {
  let xhr = null;
  const handler = (_, response) => (xhr = response.xhr);
  await htmx.ajax("POST", url, { source, values, handler }).catch(() => {});
  if (!xhr) return { outage: "offline" };
  let body = null;
  try {
    body = JSON.parse(xhr.responseText);
  } catch {
    // A proxy's or a hotel's page is no proof of a save, whatever its status.
  }
  const lostItsCookies = xhr.status === 403 && (!body || body.stale_token);
  if (xhr.status === 401 || lostItsCookies) return { outage: "signedOut" };
  if (body?.held_up) return { outage: "heldUp" };
  if (xhr.status >= 500 || [408, 429].includes(xhr.status) || (xhr.status < 400 && !body)) return { outage: "failing" };
  return xhr.status === 200 ? body : { ...body, refusal: refusalMessage(xhr), gone: xhr.status === 404 };
}

export function explain(outage, signInUrl) {
  const link = element("a", { href: signInUrl, target: "_blank" }, "sign in again in a new tab");
  return outage === "signedOut" ? [OUTAGES[outage], link, "."] : [OUTAGES[outage]];
}

/** Where a queue's changes are while nothing gets through, and why. */
export function outageNotice({ outage, durable }, signInUrl) {
  const kept = durable ? "Your changes are kept in this browser. " : "Keep this tab open, or your changes are lost. ";
  return [kept, ...explain(outage, signInUrl)];
}

/** "saved", "saving" or "unsaved", for some of a queue's entries. */
export function stateOf({ outage }, entries) {
  if (!entries.length) return "saved";
  return outage || entries.some(({ problem }) => problem) ? "unsaved" : "saving";
}

export function drawStatus(status, queue) {
  const state = (status.dataset.state = stateOf(queue, queue.entries));
  status.textContent = { saved: "Saved", saving: "Saving…", unsaved: `Not saved (${queue.entries.length})` }[state];
}

// Requests to the server, and who is making them.

import { lasting, thisTab } from "./storage.js";

export const session = /** @type {Session} */ ({});
/** Fires "refused" when the server no longer takes this tab's link. */
export const access = new EventTarget();
/** @type {string | undefined} */
let token;

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
    // The request itself is at fault, so sending it again cannot help.
    this.final = [400, 403, 413].includes(status);
  }
}

/** @type {(path: string, body?: object, options?: RequestInit & { reviewer?: string }) => Promise<Response>} */
export async function send(path, body, { reviewer = session.reviewer, ...options } = {}) {
  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (reviewer) headers.set("X-Regild-Reviewer", encodeURIComponent(reviewer));
  if (session.project) headers.set("X-Regild-Project", session.project);
  if (body) headers.set("Content-Type", "application/json");
  const request = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body), ...options };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Refusal(0, "The server does not answer. Is regild still running?");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const message = reply.detail ?? `The server failed (${response.status}). Its terminal may say why.`;
  const refusal = new Refusal(response.status, message);
  if (response.status === 401) access.dispatchEvent(new ErrorEvent("refused", { error: refusal }));
  throw refusal;
}

/** @type {<Path extends string>(path: Path, body?: object) => Promise<ReplyTo<Path>>} */
export const call = async (path, body) => (await send(path, body)).json();

/** @param {object} values */
export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
}

/** A tab keeps the link that it was opened with. One that has none takes the browser's, by preference a lead's. */
export async function openSession() {
  // A link carries its token after the #, which browsers send to no server and no proxy.
  const [, linked, screen] = location.hash.match(/^#(?:invite|token)=([\w-]+)(\/.*)?/) ?? [];
  if (linked) history.replaceState(null, "", screen ? `#${screen}` : location.pathname);
  token = linked ?? thisTab.get("token") ?? lasting.get("token");
  if (token) thisTab.set("token", token);
  access.addEventListener("refused", forgetToken);
  Object.assign(session, await call("session"));
  if (isLead() || lasting.get("lead of") !== session.project) {
    lasting.set("token", token);
    lasting.set("lead of", isLead() && session.project);
  }
  if (!session.invited) {
    const name = `name ${session.project}`;
    session.reviewer = thisTab.get(name) ?? session.chosen.reviewer ?? lasting.get(name) ?? session.reviewer;
  }
}

function forgetToken() {
  if (token) thisTab.set("token", ""); // or a reload would fall back on someone else's
  if (lasting.get("token") === token) for (const name of ["token", "lead of"]) lasting.remove(name);
}

/** @param {string} name */
export function changeReviewer(name) {
  for (const storage of [thisTab, lasting]) storage.set(`name ${session.project}`, name);
  location.reload();
}

export function signOut() {
  forgetToken();
  location.reload();
}

/**
 * Restore one piece of this tab's state after a reload. `current` gives its value when the page is left.
 * @type {<State>(name: string, current: () => State) => State | undefined}
 */
export function acrossReloads(name, current) {
  const place = `${name} ${session.project} ${session.reviewer}`;
  addEventListener("pagehide", () => thisTab.set(place, current()));
  const saved = thisTab.get(place);
  thisTab.remove(place);
  return saved;
}

export const isLead = () => session.role === "lead";
export const unit = () => (session.task === "tokens" ? "token" : "item");

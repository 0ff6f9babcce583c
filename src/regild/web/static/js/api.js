// Requests to the server, and who is making them.

import { lasting, thisTab } from "./storage.js";

/** project, name, task, reviewer, signedIn, and what the command line has `chosen`. */
export const session = {};
let token;

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
    // The request itself is at fault, so sending it again cannot help.
    this.final = status === 400 || status === 413;
  }
}

export async function send(path, body, { reviewer = session.reviewer, signal } = {}) {
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (reviewer) headers["X-Regild-Reviewer"] = encodeURIComponent(reviewer);
  if (session.project) headers["X-Regild-Project"] = session.project;
  if (body) headers["Content-Type"] = "application/json";
  const options = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Refusal(0, "The server does not answer. Is regild still running?");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(
    response.status,
    reply.detail ?? `The server failed (${response.status}). Its terminal may say why.`,
  );
}

export const call = async (...request) => (await send(...request)).json();

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
}

export async function openSession() {
  // A sign-in link carries its token after the #, which browsers send to no server and no proxy.
  const invited = location.hash.match(/^#invite=([\w-]+)$/);
  if (invited) {
    lasting.set("token", invited[1]);
    history.replaceState(null, "", location.pathname);
  }
  token = invited?.[1] ?? lasting.get("token");
  Object.assign(session, await call("session"));
  if (!session.signedIn) {
    const name = `name ${session.project}`;
    session.reviewer = thisTab.get(name) ?? session.chosen.reviewer ?? lasting.get(name) ?? session.reviewer;
  }
}

export function changeReviewer(name) {
  for (const storage of [thisTab, lasting]) storage.set(`name ${session.project}`, name);
  location.reload();
}

export function signOut() {
  lasting.remove("token");
  location.reload();
}

/** Restore one piece of this tab's state after a reload. `current` gives its value when the page is left. */
export function acrossReloads(name, current) {
  const place = `${name} ${session.project} ${session.reviewer}`;
  addEventListener("pagehide", () => thisTab.set(place, current()));
  const saved = thisTab.get(place);
  thisTab.remove(place);
  return saved;
}

export const unit = () => (session.task === "tokens" ? "token" : "item");

// Every change goes through here, in order. It stays in the browser's storage until the server has it,
// and carries a key, so that sending it twice records it once.

import { Refusal, send, session } from "./api.js";
import { lasting } from "./storage.js";

const LONGEST_PAUSE = 4000;
const LONGEST_WAIT = 30_000;

/** Fires "change". `trouble` is why the first of `waiting` is not saved yet. `refused` need the reviewer's decision. */
export const outbox = Object.assign(new EventTarget(), {
  /** @type {Letter[]} */
  waiting: [],
  /** @type {Letter[]} */
  refused: [],
  /** @type {Error | null} */
  trouble: null,
});

/** @type {Map<string, (reply: Saved | null) => void>} */
const onSaved = new Map();
/** @type {Promise<void> | null} */
let draining = null;
let wake = () => {};
let lastOrder = 0;

/** @param {string} key */
const place = (key) => `outbox ${session.project} ${key}`;
export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
const announce = () => outbox.dispatchEvent(new Event("change"));

/** Take over what an earlier page left unsaved. */
export function openOutbox() {
  lasting
    .under(place(""))
    .filter((letter) => !session.invited || letter.reviewer === session.reviewer) // others' wait for their sign-in
    .sort((one, other) => one.order - other.order)
    .forEach(enqueue);
  addEventListener("beforeunload", (event) => outbox.trouble && event.preventDefault());
}

/**
 * `saved` resolves to the server's reply, or to null if the server refuses.
 * @type {(path: string, body: object, summary: string) => { key: string, saved: Promise<Saved | null> }}
 */
export function post(path, body, summary) {
  const key = newKey();
  lastOrder = Math.max(Date.now(), lastOrder + 1);
  const letter = { key, order: lastOrder, path, body, summary, reviewer: session.reviewer };
  const saved = new Promise((resolve) => onSaved.set(key, resolve));
  lasting.set(place(key), letter);
  enqueue(letter);
  return { key, saved };
}

/** Resolves when nothing waits to be saved. */
export async function settled() {
  while (draining) await draining;
}

export function retry() {
  outbox.refused.splice(0).forEach(enqueue);
  wake();
}

/** @param {Letter} letter */
export function discard(letter) {
  if (letter === outbox.waiting[0]) finish(letter, null);
  outbox.refused = outbox.refused.filter((other) => other !== letter);
  lasting.remove(place(letter.key));
  wake();
  announce();
}

/** @param {Letter} letter */
function enqueue(letter) {
  outbox.waiting.push(letter);
  draining ??= drain();
  announce();
}

/** The first letter has had its answer. @param {Letter} letter @param {Saved | null} reply */
function finish(letter, reply) {
  outbox.waiting.shift();
  outbox.trouble = null;
  onSaved.get(letter.key)?.(reply);
  onSaved.delete(letter.key);
}

async function drain() {
  for (let pause = 250; outbox.waiting.length; announce()) {
    const letter = outbox.waiting[0];
    // A note that is being typed is sent as its tab closes. Browsers keep only small requests alive.
    const keepalive = letter.path === "note";
    const options = { reviewer: letter.reviewer, signal: AbortSignal.timeout(LONGEST_WAIT), keepalive };
    const reply = await send(letter.path, { ...letter.body, key: letter.key }, options)
      .then((response) => response.json())
      .catch((error) => error);
    if (letter !== outbox.waiting[0]) continue; // discarded meanwhile
    if (!(reply instanceof Error)) {
      lasting.remove(place(letter.key));
      finish(letter, reply);
      pause = 250;
    } else if (reply instanceof Refusal && reply.final) {
      outbox.refused.push({ ...letter, reason: reply.message });
      finish(letter, null);
    } else {
      outbox.trouble = reply;
      announce();
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(resolve, pause);
      });
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    }
  }
  draining = null;
}

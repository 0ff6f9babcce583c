// The case on the screen and the next few, fetched ahead so that an answer never waits for the server.

import { acrossReloads, call, session } from "../api.js";
import { catchUp, labelset } from "../labelset.js";
import { settled } from "../outbox.js";

const AHEAD = 2;
// A busy server is asked for more cases at a time, and so less often.
const [SLOW_REPLY, AHEAD_WHEN_SLOW] = [60, 7];
const PAUSE_AFTER_FAILURE = 1500;
const PAUSE_WHEN_EMPTY = 15_000; // other reviewers' leases may lapse

/** Fires "change" when `current`, `ended` or `error` has, and "chosen" when the mode is.
 `draft` holds the unsaved edits to `current`. */
export const queue = Object.assign(new EventTarget(), {
  mode: "auto",
  /** @type {string | null} */
  method: null,
  /** @type {Where} */
  where: {},
  /** @type {Case | null} */
  current: null,
  /** @type {Draft} */
  draft: {},
  ended: false,
  /** @type {Error | null} */
  error: null,
});

/** @type {Case[]} */
let ahead = [];
/** @type {Case[]} */
let owed = [];
let overtaken = new Set(); // rows that were answered after the request under way was sent
let generation = 0;
let [wanted, fetching, watched] = [false, false, false];
let isSlow = false;
let timer = 0;

/** @param {Case} shown */
const rowOf = (shown) => shown.ticket.row;
/** @param {Case} shown */
const placeOf = ({ ticket }) => (ticket.positions.length ? ticket.positions : [0]);
/** @param {Case} one @param {Case} other */
const overlap = (one, other) => rowOf(one) === rowOf(other) && placeOf(one).some((at) => placeOf(other).includes(at));
const held = () => (queue.current ? [queue.current, ...ahead] : ahead);
const announce = () => queue.dispatchEvent(new Event("change"));

export function openQueue() {
  const chosen = JSON.stringify(session.chosen);
  const saved = acrossReloads("queue", () => ({
    chosen,
    mode: queue.mode,
    method: queue.method,
    where: queue.where,
    current: queue.current,
    draft: queue.draft,
  }));
  const { mode, method, where } = session.chosen;
  Object.assign(queue, saved?.chosen === chosen ? saved : { mode, method, where });
}

/** Cases are fetched, and so leased, only while the review screen is open. @param {boolean} isOpen */
export function watchQueue(isOpen) {
  watched = isOpen;
  if (isOpen) refill();
}

/** @param {string} mode @param {string | null} method @param {Where} where */
export function chooseQueue(mode, method, where = {}) {
  Object.assign(queue, { mode, method, where });
  resetQueue();
  queue.dispatchEvent(new Event("chosen"));
}

/** Forget the fetched cases, after a change that may have reached them. One with unsaved edits stays. */
export function resetQueue() {
  generation += 1;
  ahead = [];
  if (queue.draft.ticked || queue.draft.edits) show(queue.current, queue.draft);
  else show(owed.shift() ?? null);
}

/** An item was changed, so the cases that were fetched ahead from it are out of date. @param {number} row */
export function forgetAhead(row) {
  overtaken.add(row);
  ahead = ahead.filter((shown) => rowOf(shown) !== row);
}

/** Move on from the current case. */
export function advance() {
  if (queue.current) overtaken.add(rowOf(queue.current));
  show(owed.shift() ?? ahead.shift() ?? null);
}

/** Serve this case next: an audit answer differed from the file's label. @param {Case} shown */
export function askAgain(shown) {
  if (queue.current) owed.push(shown);
  else show(shown);
}

/** @param {Case} shown @param {Draft} draft */
export function putBack(shown, draft = {}) {
  generation += 1;
  owed = owed.filter((other) => !overlap(other, shown));
  if (queue.current && overlap(queue.current, shown)) draft.remark = queue.draft.remark;
  ahead = held()
    .filter((other) => rowOf(other) !== rowOf(shown))
    .slice(0, AHEAD);
  show(shown, draft);
}

/** @param {Case | null} current @param {Draft} draft */
function show(current, draft = {}) {
  Object.assign(queue, { current, draft, ended: false, error: null });
  announce();
  if (!isSlow || ahead.length <= AHEAD) refill();
}

async function refill() {
  wanted = true;
  if (fetching) return;
  fetching = true;
  clearTimeout(timer);
  while (wanted && watched) {
    await settled(); // so that the ranking has learnt from every answer so far
    wanted = false;
    await fetchCases().catch((error) => {
      queue.error = error;
      if (!queue.current) announce();
      if (!error.final) timer = setTimeout(refill, PAUSE_AFTER_FAILURE);
    });
  }
  fetching = false;
}

async function fetchCases() {
  const asked = generation;
  overtaken = new Set();
  const holding = held().map((shown) => shown.ticket);
  const sent = performance.now();
  const reply = await call("next", {
    mode: queue.mode,
    method: queue.method,
    where: queue.where,
    count: 1 + (isSlow ? AHEAD_WHEN_SLOW : AHEAD),
    holding,
  });
  isSlow = holding.length > 0 && performance.now() - sent > SLOW_REPLY;
  if (reply.labels !== labelset.revision) await catchUp();
  if (asked !== generation) return;
  ahead = reply.cases.filter(
    (shown) => !overtaken.has(rowOf(shown)) && !(queue.current && overlap(shown, queue.current)),
  );
  // The server mixes modes by turns, and the case on the screen is taking the first turn.
  const nextTurn = queue.current ? ahead.findIndex((shown) => shown.ticket.mode === reply.cases[1]?.ticket.mode) : -1;
  if (nextTurn > 0) ahead.unshift(...ahead.splice(nextTurn, 1));
  queue.error = null;
  if (queue.current) return;
  Object.assign(queue, { current: ahead.shift() ?? null, draft: {}, ended: !reply.cases.length });
  if (queue.ended) timer = setTimeout(refill, PAUSE_WHEN_EMPTY);
  announce();
}

// The queue, one case at a time.

import { call } from "../api.js";
import { button, empty, fill, fillLater, h, problem } from "../dom.js";
import { deeds, record } from "../journal.js";
import { labelset } from "../labelset.js";
import { whereInWords } from "../parts/where.js";
import { createDesk } from "../review/desk.js";
import { evidence } from "../review/evidence.js";
import { chooseMode, modeTitle } from "../review/modes.js";
import { createProgress, ending } from "../review/progress.js";
import { advance, askAgain, chooseQueue, forgetAhead, queue, watchQueue } from "../review/queue.js";
import { undo } from "../review/undo.js";
import { go } from "../router.js";
import { patternReach, patternTitle } from "./pattern.js";
import { uninformativeTitle } from "./uninformative.js";

const OFFER_LIFE = 4; // answers
const FOLLOW_UP_WAIT = 1500;
const STREAK = 24;

/** @typedef {{ title: Content, screen: string, values?: object }} Suggested a group that is worth opening */

/** @type {View} */
export function review(screen) {
  const lastDeed = h("bdi.last-deed");
  const desk = createDesk(decided, [lastDeed, button("plain", { key: "U", onclick: undoAndCount }, "Undo")]);
  const progress = createProgress();
  const [chooser, streak, end] = [h("div"), h("span.streak", { "aria-hidden": "true" }), h("div")];
  const offerSlot = h("div.offer-slot", { role: "status" });
  const aside = h("aside.evidence", { "aria-label": "Evidence", tabindex: 0 });
  /** @type {Suggested | null} */
  let offer = null;
  let offerAge = 0;

  function draw() {
    const { current, error, ended, mode, method, where } = queue;
    const isReady = current && labelset.revision != null;
    if (isReady) desk.show(current, queue.draft);
    else if (error) desk.hold(empty("No case can be fetched", problem(error)));
    else if (!ended) desk.hold(h("p.waiting", null, "Finding the next case…"));
    else if (!end.isConnected) {
      desk.hold(fill(end));
      fillLater(end, ending);
      progress.update(0);
    }
    fill(aside, isReady && evidence(current));
    const narrowed = [method, whereInWords(where)].filter(Boolean).join(", ");
    const title = [
      h("span.quiet", null, "Queue"),
      modeTitle(mode),
      narrowed && h("bdi.quiet.one-line", null, narrowed),
    ];
    fill(chooser, button("plain", { key: "M", onclick: openChooser }, title));
    drawDeeds();
  }

  function drawDeeds() {
    lastDeed.textContent = deeds.at(-1)?.summary ?? "";
    const outcomes = deeds.flatMap((deed) => deed.outcome ?? []).slice(-STREAK);
    streak.replaceChildren(...outcomes.map((outcome) => h(`i.${outcome}`)));
  }

  /** @type {Parameters<typeof createDesk>[0]} */
  async function decided(path, body, deed) {
    const shown = queue.current ?? undefined;
    const saved = record(path, body, { ...deed, shown, draft: { ...queue.draft } });
    if (path === "exclude" || body.edits?.length) forgetAhead(body.ticket.row);
    if (!deed.outcome) drawDeeds();
    else if (shown?.blind && path === "answer") advanceOnceCompared(shown, saved);
    else advance();
    if (++offerAge > OFFER_LIFE) showOffer(null);
    const reply = await saved;
    progress.update();
    const found = reply && (await offerAfter(deed.outcome ?? "corrected", reply.action).catch(() => null));
    if (found) showOffer(found);
  }

  /**
   * Only the server knows a blind case's label. If it is away, the second question comes when it is back.
   * @param {Case} shown @param {Promise<Saved | null>} saved
   */
  async function advanceOnceCompared(shown, saved) {
    const deed = deeds[deeds.length - 1];
    const compared = saved.then((reply) => reply?.follow_up && deeds.includes(deed) && askAgain(reply.follow_up));
    await Promise.race([compared, new Promise((resolve) => setTimeout(resolve, FOLLOW_UP_WAIT))]);
    if (deeds.includes(deed) && queue.current === shown) advance();
  }

  /** @param {Suggested | null} found */
  function showOffer(found) {
    [offer, offerAge] = [found, 0];
    const content = [h("span.row", null, found?.title), h("span.offer-action", null, "See the group")];
    fill(offerSlot, found && button("offer", { key: "P", onclick: openOffer }, content));
  }

  async function undoAndCount() {
    showOffer(null);
    await undo();
    progress.update(0);
  }

  const openOffer = () => (offer ? go(offer.screen, offer.values) : go("groups"));
  const openChooser = () => chooseMode(queue, chooseQueue);

  fill(
    screen,
    h("h1.spoken", null, "Review"),
    h("div.strip", null, chooser, h("div.row", null, streak, progress.tally)),
    progress.notice,
    h("div.desk", null, desk.card, desk.tools, offerSlot),
    aside,
  );
  const listening = new AbortController();
  queue.addEventListener("change", draw, listening);
  queue.addEventListener("chosen", () => progress.update(0), listening);
  labelset.addEventListener("change", () => (desk.card.dataset.case ? desk.relabel() : draw()), listening);
  draw();
  watchQueue(true);
  progress.update(0);
  return {
    keys: { ...desk.keys, u: undoAndCount, p: openOffer, m: openChooser },
    leave() {
      listening.abort();
      watchQueue(false);
    },
  };
}

/**
 * The group, if any, that a decision has brought to light.
 * @type {(outcome: Outcome, action?: number) => Promise<Suggested | null>}
 */
async function offerAfter(outcome, action) {
  if (outcome === "excluded") {
    const found = await call("uninformative", {});
    return found.size > 1 ? { title: uninformativeTitle(found), screen: "uninformative" } : null;
  }
  const [found] = outcome === "corrected" ? await call(`patterns?action=${action}`) : [];
  if (!found) return null;
  const title = [patternTitle(found.pattern), h("span", null, patternReach(found))];
  return { title, screen: "pattern", values: found.pattern };
}

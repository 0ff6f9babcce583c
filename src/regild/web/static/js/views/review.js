// The queue, one case at a time.

import { call, unit } from "../api.js";
import { button, empty, fill, h, problem } from "../dom.js";
import { number, plural } from "../format.js";
import { deeds, record } from "../journal.js";
import { labelset } from "../labelset.js";
import { createDesk } from "../review/desk.js";
import { evidence } from "../review/evidence.js";
import { chooseMode, MODES, modeTitle } from "../review/modes.js";
import { advance, chooseQueue, forgetAhead, queue, watchQueue } from "../review/queue.js";
import { undo } from "../review/undo.js";
import { go, link } from "../router.js";
import { uninformativeTitle } from "./crawl.js";
import { patternReach, patternTitle } from "./pattern.js";

const TALLY_PAUSE = 2500;
const OFFER_LIFE = 4; // answers
const STREAK = 24;

/** @typedef {{ title: Content, screen: string, values?: object }} Suggested a group that is worth opening */

/** @type {View} */
export function review(screen) {
  const lastDeed = h("bdi.last-deed");
  const desk = createDesk(decided, [lastDeed, button("plain", { key: "U", onclick: undoAndCount }, "Undo")]);
  const [chooser, streak, tally] = [h("div"), h("span.streak", { "aria-hidden": "true" }), h("span.tally")];
  const offerSlot = h("div.offer-slot", { role: "status" });
  const aside = h("aside.evidence", { "aria-label": "Evidence", tabindex: 0 });
  /** @type {Suggested | null} */
  let offer = null;
  let [offerAge, tallyTimer] = [0, 0];

  function draw() {
    const { current, error, ended, mode, method } = queue;
    const isReady = current && labelset.revision != null;
    if (isReady) desk.show(current, queue.draft);
    else
      desk.hold(
        error
          ? empty("No case can be fetched", problem(error))
          : ended
            ? finished()
            : h("p.waiting", null, "Finding the next case…"),
      );
    fill(aside, isReady && evidence(current));
    const title = [h("span.quiet", null, "Queue"), modeTitle(mode), method && h("bdi.quiet", null, method)];
    fill(chooser, button("plain", { key: "M", onclick: openChooser }, title));
    drawDeeds();
  }

  function drawDeeds() {
    lastDeed.textContent = deeds.at(-1)?.summary ?? "";
    fill(
      streak,
      deeds
        .filter((deed) => deed.outcome)
        .slice(-STREAK)
        .map((deed) => h(`i.${deed.outcome}`)),
    );
  }

  function finished() {
    const others = button("solid", { key: "M", onclick: openChooser }, "Choose a queue");
    return empty(
      queue.mode === "auto" ? "Nothing is left to review" : `Nothing is waiting in ${MODES[queue.mode].title}`,
      h("div.row", null, h("a.solid.primary", { href: link("overview") }, "See the results and download"), others),
    );
  }

  /** @type {Parameters<typeof createDesk>[0]} */
  async function decided(path, body, deed) {
    const saved = record(path, body, { ...deed, shown: queue.current ?? undefined, draft: { ...queue.draft } });
    if (path === "exclude" || body.edits?.length) forgetAhead(body.ticket.row);
    if (deed.outcome) advance();
    else drawDeeds();
    if (++offerAge > OFFER_LIFE) showOffer(null);
    const reply = await saved;
    countSoon();
    const found = reply && (await offerAfter(deed.outcome ?? "corrected", reply.action).catch(() => null));
    if (found) showOffer(found);
  }

  /** @param {Suggested | null} found */
  function showOffer(found) {
    [offer, offerAge] = [found, 0];
    fill(
      offerSlot,
      found &&
        button(
          "offer",
          { key: "P", onclick: openOffer },
          h("span.row", null, found.title),
          h("span.offer-action", null, "See the group"),
        ),
    );
  }

  function countSoon(pause = TALLY_PAUSE) {
    tallyTimer ||= setTimeout(async () => {
      const counts = await call("tally").catch(() => null);
      tallyTimer = 0;
      if (counts) fill(tally, tallyOf(counts));
    }, pause);
  }

  async function undoAndCount() {
    showOffer(null);
    await undo();
    countSoon(0);
  }

  const openOffer = () => (offer ? go(offer.screen, offer.values) : go("groups"));
  const openChooser = () => chooseMode(queue, chooseQueue);

  fill(
    screen,
    h("h1.spoken", null, "Review"),
    h("div.strip", null, chooser, h("div.row", null, streak, tally)),
    h("div.desk", null, desk.card, desk.tools, offerSlot),
    aside,
  );
  const listening = new AbortController();
  queue.addEventListener("change", draw, listening);
  labelset.addEventListener("change", () => (desk.card.dataset.case ? desk.relabel() : draw()), listening);
  draw();
  watchQueue(true);
  countSoon(300);
  return {
    keys: { ...desk.keys, u: undoAndCount, p: openOffer, m: openChooser },
    leave() {
      listening.abort();
      watchQueue(false);
    },
  };
}

/** The group, if any, that a decision has brought to light. @type {(outcome: Outcome, action?: number) => Promise<Suggested | null>} */
async function offerAfter(outcome, action) {
  if (outcome === "excluded") {
    const found = await call("uninformative", {});
    return found.size > 1 ? { title: uninformativeTitle(found), screen: "uninformative" } : null;
  }
  const [found] = outcome === "corrected" ? await call(`patterns?action=${action}`) : [];
  return (
    found && {
      title: [patternTitle(found.pattern), h("span", null, patternReach(found))],
      screen: "pattern",
      values: found.pattern,
    }
  );
}

/** @param {TargetProgress} target */
const targetInShort = ({ met, reviews_left: left }) =>
  met ? "Target met" : left ? `About ${number(left)} to the target` : "Target not met yet";

/** @param {Replies["tally"]} tally */
function tallyOf({ corrected, confirmed, newly_labelled: labelled, disputed, target }) {
  const parts = [
    corrected + confirmed > 0 && [
      h("strong", null, number(corrected)),
      ` fixed in ${plural(corrected + confirmed, "review")}`,
    ],
    labelled > 0 && [h("strong", null, number(labelled)), ` ${unit()}${labelled === 1 ? "" : "s"} labelled`],
    disputed > 0 && [h("strong", null, number(disputed)), " to settle"],
    target && h(target.met ? "a.met" : "a", { href: link("overview"), title: target.message }, targetInShort(target)),
  ];
  return parts.filter(Boolean).map((part) => h("span", null, part));
}

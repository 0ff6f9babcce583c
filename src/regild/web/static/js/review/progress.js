// How far the review has come, when more of it stops paying, and what is left at its end.

import { call, isLead, unit } from "../api.js";
import { button, empty, fill, h, meter } from "../dom.js";
import { number, plural } from "../format.js";
import { downloads } from "../parts/downloads.js";
import { askForAudit } from "../parts/estimate.js";
import { link } from "../router.js";
import { modeTitle } from "./modes.js";
import { chooseQueue, queue } from "./queue.js";
import { approachChooser, teachingNotice } from "./teaching.js";

const TALLY_PAUSE = 2500;
const REVIEWS_BETWEEN_FORECASTS = 10;

/** @param {TargetProgress} target */
const targetInShort = ({ met, reviews_left: left }) =>
  met ? "Target met" : left ? `About ${number(left)} to the target` : "Target not met yet";

/** @param {Tally} tally */
function counts({ status, progress, target }) {
  /** @param {number} count @param {string} what */
  const figure = (count, what) => count > 0 && [h("strong", null, number(count)), ` ${what}`];
  const { reviewed, total, audit_size: size, audit_left: left } = progress;
  const parts = [
    figure(status.corrected, "fixed"),
    figure(status.newly_labelled, "labelled"),
    total > 0 && [meter(reviewed / total), `${number(reviewed)} of ${number(total)} reviewed`],
    figure(status.disputed, "to settle"),
    size != null && (left ? figure(left, "left in the audit") : h("a.met", { href: link("overview") }, "Audit done")),
    target && h(target.met ? "a.met" : "a", { href: link("overview"), title: target.message }, targetInShort(target)),
  ];
  return parts.map((part) => part && h("span", null, part));
}

/** @param {Progress} progress */
function dryNotice({ recent_reviews: reviews, recent_finds: finds }) {
  const words = `The last ${plural(reviews, "review")} found ${plural(finds, "error")}, so more of them hardly pay.`;
  return h(
    "div.notice",
    null,
    h("p", null, words, " An audit says how many are left."),
    isLead() && button("solid.small", { onclick: askForAudit }, "Audit a sample…"),
    h("a.solid.small", { href: link("overview") }, "See the results"),
  );
}

/** The counts above the card, and the notice below them. `update` brings both up to date before long. */
export function createProgress() {
  const [tally, notice] = [h("span.tally"), h("div.guide")];
  let [timer, forecastAt, isAuditing] = [0, -Infinity, false];

  /** @param {Tally} now */
  async function guide({ teaching, unchosen, progress, status }) {
    const isAudited = isAuditing && progress.audit_left === 0 && queue.mode === "auto";
    isAuditing ||= Boolean(progress.audit_left);
    if (!isAudited && (queue.mode === "teach" || (queue.mode === "auto" && teaching))) {
      const isStale = () => Math.abs(status.corrected + status.confirmed - forecastAt) >= REVIEWS_BETWEEN_FORECASTS;
      if (!isStale()) return;
      const forecast = await call("teaching").catch(() => null);
      if (!forecast) return;
      forecastAt = forecast.answers;
      fill(notice, teachingNotice(forecast));
      if (isStale() && notice.isConnected) update(); // a busy server gives the one that it has
      return;
    }
    forecastAt = -Infinity;
    const isFixing = ["auto", "fix"].includes(queue.mode) && !progress.audit_left && !queue.ended;
    if (isAudited) {
      const results = h("a.solid.small.primary", { href: link("overview") }, "See how many errors remain");
      fill(notice, h("div.notice", null, h("p", null, "The audit is done."), results));
    } else if (unchosen && queue.mode === "auto" && isFixing && isLead()) {
      if (!notice.querySelector(".approaches")) fill(notice, approachChooser());
    } else fill(notice, isFixing && progress.pays === false && !progress.unlabelled && dryNotice(progress));
  }

  function update(pause = TALLY_PAUSE) {
    if (timer && pause) return;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const now = await call("tally").catch(() => null);
      timer = 0;
      if (!now) return;
      fill(tally, counts(now));
      guide(now);
    }, pause);
  }

  return { tally, notice, update };
}

/** What the card holds when its queue has nothing more. */
export async function ending() {
  const { status, progress } = await call("tally");
  const { total, reviewed, skipped, skipped_waiting: again, own_disputes: own, disputes } = progress;
  const { mode, where } = queue;
  const isWhole = !Object.keys(where).length && ["auto", "skipped"].includes(mode);
  const isAudited = mode === "audit" && progress.audit_left === 0;
  const open = total - reviewed;
  /** @param {string} other @param {string} caption */
  const offer = (other, caption) => button("solid", { onclick: () => chooseQueue(other, null) }, caption);
  const title = isAudited
    ? "The audit is done"
    : !isWhole
      ? `Nothing is waiting in ${modeTitle(mode)}`
      : open
        ? "You have come to the end"
        : `Every ${unit()} has been reviewed`;
  const facts = [
    isAudited && (await call("estimate")).message,
    isWhole && skipped > 0 && `You skipped ${plural(skipped, unit())}. What no one answers keeps its imported label.`,
    mode === "auto" && isWhole && open > skipped && `${number(open - skipped)} more are with other reviewers.`,
    isWhole &&
      own > 0 &&
      `${plural(own, "dispute")} that you are a party to ${own === 1 ? "waits" : "wait"} for someone else.`,
  ];
  const steps = [
    again > 0 && offer("skipped", `Go through the ${number(again)} skipped`),
    mode !== "settle" && own + disputes > 0 && offer("settle", `Settle ${number(own + disputes)} in dispute`),
    (mode !== "auto" || !isWhole) && offer("auto", "Back to the automatic queue"),
    h("a.solid", { href: link("overview") }, "See the results"),
  ];
  return empty(
    title,
    facts.map((fact) => fact && h("p", null, fact)),
    h("div.row", null, steps),
    isLead() && (isWhole || isAudited) && [h("h3", null, "Download"), downloads(status)],
  );
}

// One pattern's members, a screenful at a time.

import { call, session } from "../api.js";
import { fill, h, problem } from "../dom.js";
import { number, plural } from "../format.js";
import { record } from "../journal.js";
import { catchUp, correction, labelset, pills } from "../labelset.js";
import { checklist, rowsThatFit } from "../parts/checklist.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { undo } from "../review/undo.js";
import { back } from "../router.js";

/** @param {Pattern} pattern */
export function patternTitle({ old, new: now, words, like }) {
  const where = words.length ? h("q", null, h("bdi", null, words.join(" "))) : like != null && "very similar texts";
  const what =
    old != null && now != null
      ? correction(old, now)
      : now == null
        ? ["remove", pills(old)]
        : [session.task === "multi" ? "add" : "label as", pills(now)];
  return h("span.pattern-title", null, where, h("span.pills", null, what));
}

/** @param {Offer} offer */
export const patternReach = ({ size, pattern: { words, like } }) =>
  words.length || like != null ? `${number(size)} more may need this` : "is a common correction";

/** @type {View} */
export function pattern(screen, params) {
  const like = params.has("like") ? Number(params.get("like")) : null;
  const described = { old: params.get("old"), new: params.get("new"), words: params.getAll("words"), like };
  const [title, about] = [h("h1"), h("p.quiet.one-line")];
  const list = checklist({
    caption: (count) => `Change ${number(count)}`,
    apply,
    words: described.words,
    showLabels: session.task === "multi" || described.old == null,
  });
  let changed = 0;
  /** @type {boolean | undefined} */
  let wasSupported;

  /** @param {boolean} afterApplying */
  async function load(afterApplying) {
    await catchUp();
    const {
      size,
      supported,
      members,
      like: model,
    } = await call("patterns/members", { pattern: described, limit: rowsThatFit() });
    if (!screen.isConnected) return;
    wasSupported ??= supported;
    if (afterApplying && (!members.length || (wasSupported && !supported))) {
      toast(
        `Changed ${number(changed)}.`,
        members.length > 0 && " The rest look doubtful, so they return to the queue.",
      );
      return back();
    }
    fill(title, patternTitle(described));
    const noun = labelset.scheme ? "place" : session.task === "tokens" ? "token" : "item";
    fill(
      about,
      changed > 0 && `${number(changed)} changed so far. `,
      members.length > 0 &&
        `${members.length < size ? `The likeliest ${members.length} of ` : ""}${plural(size, noun)}. Untick any that should not change.`,
      model && [" All are like: ", h("bdi", null, model.text)],
    );
    list.show(members);
  }

  /** @param {boolean} afterApplying */
  const reload = (afterApplying) => load(afterApplying).catch((error) => fill(about, problem(error)));

  /** @param {Ticket[]} ticked @param {Ticket[]} unticked */
  async function apply(ticked, unticked) {
    const summary = ticked.length ? `Changed ${number(ticked.length)} as a group` : "Unticked a group";
    const saved = record("patterns/apply", { pattern: described, ticked, unticked }, { summary });
    resetQueue();
    changed += (await saved)?.size ?? 0;
    reload(true);
  }

  async function undoAndReload() {
    await undo();
    changed = 0;
    reload(false);
  }

  fill(screen, h("div.screen-head", null, fill(title, "Group"), about), list.element);
  reload(false);
  return { keys: { ...list.keys, u: undoAndReload } };
}

// The editor for tokens. An answer is a list of [start, stop, label] edits; the server writes the IOB prefixes.

import { h } from "../dom.js";
import { labelset, pills } from "../labelset.js";
import { range, tokenLine } from "./tokens.js";

/**
 * The sentence's segments once the edits are made. Only an entity spans several tokens.
 * @param {Segment[]} segments @param {Segment[]} edits
 */
function applied(segments, edits) {
  for (const [start, stop, label] of edits) {
    /** @type {Segment[]} */
    const rest = segments.flatMap(([from, to, old]) => [
      [from, Math.min(to, start), old],
      [Math.max(from, stop), to, old],
    ]);
    /** @type {Segment[]} */
    const made =
      labelset.scheme && label !== "O" ? [[start, stop, label]] : range(start, stop).map((at) => [at, at + 1, label]);
    segments = [...rest.filter(([from, to]) => from < to), ...made];
  }
  return segments.toSorted((one, other) => one[0] - other[0]);
}

/**
 * A label for the case's tokens answers it, and one for some of them waits. One for other tokens is saved at once.
 * @type {(shown: Case, draft: Draft, saveBeside: (edit: Segment, summary: string) => void) => Editor<Segment[]>}
 */
export function sentenceEditor(shown, draft, saveBeside) {
  const { tokens = [], segments: fetched = [], ticket } = shown;
  const [first, last] = [Math.min(...ticket.positions), Math.max(...ticket.positions)];
  const saved = () => applied(fetched, draft.made ?? []);
  /** "Keep" is the case's own label, which must not take back what was saved beside it. @param {Segment[]} edits */
  const own = (edits) => (edits === shown.label ? [] : edits);
  const segments = (edits = draft.edits ?? []) => applied(saved(), own(edits));
  /** @param {Segment[]} some @param {Segment[]} others */
  const without = (some, others) => some.filter((one) => !others.some((other) => String(one) === String(other)));
  /** @param {Segment} segment */
  const inCase = ([start, stop]) => start <= last && stop > first;
  /** @param {Segment[]} edits */
  const isKeep = (edits) => !without(segments(edits), saved()).length;
  /** @param {Segment} segment */
  const wordsOf = ([start, stop]) => tokens.slice(start, stop).join(" ");

  const line = tokenLine(tokens, ticket.positions);
  const draw = () => line.draw(segments(), without(segments(), fetched));

  /** What an answer makes of the case, and whether its labels alone say it all. @param {Segment[]} edits */
  function outcomeOf(edits) {
    const changed = without(segments(edits), saved());
    const parts = segments(edits).filter((segment) => inCase(segment) || !without([segment], changed).length);
    return {
      parts,
      isPlain: parts.length === 1 && (isKeep(edits) || (parts[0][0] === first && parts[0][1] === last + 1)),
    };
  }

  return {
    content: draw,
    body: (edits) => ({ edits: own(edits) }),
    view(edits) {
      const { parts, isPlain } = outcomeOf(edits);
      const named = parts.map((part) => h("span.named", null, h("bdi", null, wordsOf(part)), pills(part[2])));
      return isPlain ? pills(parts[0][2]) : h("span.pills", null, named);
    },
    names: (edits) => outcomeOf(edits).parts.flatMap(([, , label]) => label ?? []),
    inWords(edits) {
      const { parts, isPlain } = outcomeOf(edits);
      return parts.map((part) => `${isPlain ? "" : `“${wordsOf(part)}” `}${part[2] ?? "untagged"}`).join(", ");
    },
    isKeep,
    isComplete: (edits) => segments(edits).every((segment) => !inCase(segment) || segment[2] != null),
    edited: () => draft.edits,
    pick(name) {
      const [start, stop] = line.selection();
      /** @type {Segment} */
      const edit = [start, stop, name];
      const edits = [...(draft.edits ?? []), edit];
      if (start <= first && stop > last) return edits;
      // It would be overwritten by a waiting edit that it overlaps, so then it waits too.
      if (inCase(edit) || draft.edits?.some(([from, to]) => from < stop && to > start)) draft.edits = edits;
      else {
        saveBeside(edit, `Tagged “${wordsOf(edit)}” ${name}`);
        draft.made = [...(draft.made ?? []), edit];
      }
      draw();
    },
    clear() {
      delete draft.edits;
      draw();
    },
    move: line.move,
  };
}

// The editor for tokens. An answer is a list of [start, stop, label] edits; the server writes the IOB prefixes.

import { fill, h } from "../dom.js";
import { hueOf, labelset, pills } from "../labelset.js";

const range = (start, stop) => Array.from({ length: stop - start }, (_, offset) => start + offset);

/** The sentence's segments once the edits are made. Only an entity spans several tokens. */
function applied(segments, edits) {
  for (const [start, stop, label] of edits) {
    const rest = segments.flatMap(([from, to, old]) => [
      [from, Math.min(to, start), old],
      [Math.max(from, stop), to, old],
    ]);
    const made =
      labelset.scheme && label !== "O" ? [[start, stop, label]] : range(start, stop).map((at) => [at, at + 1, label]);
    segments = [...rest.filter(([from, to]) => from < to), ...made];
  }
  return segments.toSorted((one, other) => one[0] - other[0]);
}

export function sentenceEditor(shown, draft) {
  const { tokens, ticket } = shown;
  const [first, last] = [ticket.positions[0], ticket.positions.at(-1)];
  const element = h("div.sentence", { dir: "auto", onmousedown: press, onmouseover: drag });
  // Like a text selection: it runs from `anchor` to `focus`, in either direction.
  let [anchor, focus] = [first, last];
  const selection = () => [Math.min(anchor, focus), Math.max(anchor, focus) + 1];
  const segments = (edits = draft.edits ?? []) => applied(shown.segments, edits);
  const original = new Set(shown.segments.map(String));
  const isNew = (segment) => !original.has(String(segment));
  const isKeep = (edits) => !segments(edits).some(isNew);
  const inCase = ([start, stop]) => start <= last && stop > first;

  function draw() {
    const [from, to] = selection();
    const word = (at) =>
      h(
        "span.word",
        { "data-at": at, "data-selected": at >= from && at < to, "data-asked": ticket.positions.includes(at) },
        tokens[at],
      );
    const segment = ([start, stop, label]) =>
      h(
        "span.segment",
        {
          "data-entity": Boolean(labelset.scheme && label && label !== "O"),
          "data-outside": Boolean(labelset.scheme && label === "O"),
          "data-changed": isNew([start, stop, label]),
          "--hue": hueOf(label) ?? 80,
        },
        h("span.words", null, range(start, stop).map(word)),
        h("bdi.tag", null, label ?? "·"),
      );
    fill(element, segments().map(segment));
    requestAnimationFrame(() => element.querySelector("[data-selected]")?.scrollIntoView({ block: "nearest" }));
    return element;
  }

  function selectSegment(at) {
    const found = segments().find(([start, stop]) => start <= at && at < stop);
    if (found) [anchor, focus] = [found[0], found[1] - 1];
  }

  function move(rightwards, event) {
    const step = rightwards === element.matches(":dir(rtl)") ? -1 : 1;
    if (event.shiftKey) focus = Math.min(Math.max(focus + step, 0), tokens.length - 1);
    else selectSegment(step > 0 ? selection()[1] : selection()[0] - 1);
    draw();
  }

  function positionOf({ target }) {
    const word = target.closest(".word") ?? target.closest(".segment")?.querySelector(".word");
    return word && Number(word.dataset.at);
  }

  function press(event) {
    const at = positionOf(event);
    if (at == null || event.button) return;
    event.preventDefault();
    if (event.shiftKey) focus = at;
    else if (event.target.closest(".word")) [anchor, focus] = [at, at];
    else selectSegment(at);
    draw();
  }

  function drag(event) {
    const at = positionOf(event);
    if (event.buttons !== 1 || at == null || at === focus || !event.target.closest(".word")) return;
    focus = at;
    draw();
  }

  const partsOf = (edits) => segments(edits).filter((segment) => inCase(segment) || isNew(segment));

  function view(edits) {
    const parts = partsOf(edits);
    const isPlain = parts.length === 1 && (isKeep(edits) || (parts[0][0] === first && parts[0][1] === last + 1));
    const named = ([start, stop, label]) =>
      h("span.named", null, h("bdi", null, tokens.slice(start, stop).join(" ")), pills(label));
    return isPlain ? pills(parts[0][2]) : h("span.pills", null, parts.map(named));
  }

  return {
    content: draw,
    body: (edits) => ({ edits }),
    view,
    names: (edits) => partsOf(edits).map(([, , label]) => label),
    isKeep,
    isComplete: (edits) => segments(edits).every((segment) => !inCase(segment) || segment[2] != null),
    edited: () => (draft.edits?.some(inCase) ? draft.edits : undefined),
    // Edits elsewhere in the sentence go along with whichever answer the case itself gets.
    along: (edits) => [...(draft.edits ?? []).filter((edit) => !inCase(edit)), ...(edits === shown.label ? [] : edits)],
    pick(name) {
      const [start, stop] = selection();
      const edits = [...(draft.edits ?? []), [start, stop, name]];
      if (start <= first && stop > last) return edits;
      draft.edits = edits;
      [anchor, focus] = [first, last];
      draw();
    },
    clear() {
      delete draft.edits;
      [anchor, focus] = [first, last];
      draw();
    },
    keys: { ArrowLeft: (event) => move(false, event), ArrowRight: (event) => move(true, event) },
  };
}

import { session } from "../api.js";
import { h } from "../dom.js";
import { labelset } from "../labelset.js";
import { dialog } from "./dialog.js";

/** @returns {Record<string, string[][]>} */
function sections() {
  const isMulti = session.task === "multi";
  return {
    Answer: [
      ["Enter", "Take the suggestion, or save your edits"],
      ["Space", "Keep the present label"],
      ["1 … 0", isMulti ? "Tick or untick a label" : "Give that label"],
      ["L", "Find a label by typing, or make one"],
      ...(isMulti
        ? [
            ["A", "Tick the suggested labels"],
            ["Z", "No label applies"],
          ]
        : []),
      ...(session.task === "tokens"
        ? [
            ["← →", "Select another token or entity"],
            ["Shift ← →", "Grow or shrink the selection"],
          ]
        : [["↑ ↓", "Scroll a long text"]]),
      ["Esc", "Drop unsaved edits"],
    ],
    ...(labelset.scheme && {
      "An entity": [
        ["Grow:", "Select all of its words, then give its kind"],
        ["Shorten:", "Select the words that do not belong, then give O"],
        ["Split:", "Select one part, then give its kind. The rest stays an entity"],
      ],
    }),
    "Or else": [
      ["S", "Skip, and leave it to others"],
      ["X", "Exclude: leave the whole item out of the download"],
      ["D", "Mark as difficult"],
      ["N", "Add a note"],
      ["U", "Undo"],
      ["P", "Open the offered group"],
      ["M", "Choose the queue"],
    ],
    "In a group": [
      ["A … T", "Tick or untick that row"],
      ["0", "Tick or untick all"],
      ["Enter", "Apply to the ticked rows"],
      ["Esc", "Leave it unchanged"],
    ],
    "Go to": [
      ["R", "Review"],
      ["C", "Auto-correct"],
      ["/", "Search"],
      ["G H O T", "Groups, History, Overview, Labels"],
      ["?", "This help"],
    ],
  };
}

export function showHelp() {
  /** @param {string} keys */
  const caps = (keys) => keys.split(" ").map((key) => (key === "…" || key.endsWith(":") ? key : h("kbd", null, key)));
  /** @param {string[]} line */
  const line = ([keys, meaning]) => [h("dt", null, caps(keys)), h("dd", null, meaning)];
  /** @param {[string, string[][]]} part */
  const part = ([title, lines]) => h("section", null, h("h3", null, title), h("dl", null, lines.map(line)));
  dialog("Keys", h("div.help", null, Object.entries(sections()).map(part))).classList.add("wide");
}

import { session } from "../api.js";
import { h } from "../dom.js";
import { dialog } from "./dialog.js";

function sections() {
  const isMulti = session.task === "multi";
  return {
    Answer: [
      ["Enter", "Take the suggestion, or save your edits"],
      ["Space", "Keep the present label"],
      ["1 … 0", isMulti ? "Tick or untick a label" : "Give that label"],
      ["L", "Find a label by typing, or make one"],
      ...(session.task === "tokens"
        ? [
            ["← →", "Select another token or entity"],
            ["Shift ← →", "Grow or shrink the selection"],
          ]
        : [["↑ ↓", "Scroll a long text"]]),
      ["Esc", "Drop unsaved edits"],
    ],
    "Or else": [
      ["S", "Skip, and leave it to others"],
      ["X", "Exclude as uninformative"],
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
      ["/", "Search"],
      ["G H O T", "Groups, History, Overview, Labels"],
      ["?", "This help"],
    ],
  };
}

export function showHelp() {
  const caps = (keys) => keys.split(" ").map((key) => (key === "…" ? key : h("kbd", null, key)));
  const line = ([keys, meaning]) => [h("dt", null, caps(keys)), h("dd", null, meaning)];
  const part = ([title, lines]) => h("section", null, h("h3", null, title), h("dl", null, lines.map(line)));
  dialog("Keys", h("div.help", null, Object.entries(sections()).map(part))).classList.add("wide");
}

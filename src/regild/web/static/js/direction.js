// Which way a text runs. A browser's own guess goes by the first letter, and so takes "BBC قالت إن" for English.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
// Foreign names are common in right-to-left text, and the reverse is rare.
const SHARE_THAT_DECIDES = 0.4;

/** @param {string} text */
export const hasRightToLeft = (text) => RIGHT_TO_LEFT.test(text);

/** @param {string} text */
export function directionOf(text) {
  if (!hasRightToLeft(text)) return "ltr";
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const isFirst = hasRightToLeft(words[0] ?? "");
  return isFirst || words.filter(hasRightToLeft).length >= SHARE_THAT_DECIDES * words.length ? "rtl" : "ltr";
}

/** The invisible letter that makes a box take this word's part in the bidirectional algorithm. @param {string} word */
export const markFor = (word) => (hasRightToLeft(word) ? "\u200f" : /\p{L}/u.test(word) ? "\u200e" : "");

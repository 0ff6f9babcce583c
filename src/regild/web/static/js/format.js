/** @param {number} value */
export const number = (value) => Math.round(value).toLocaleString("en");
/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number | null} share */
export const percent = (share, digits = 0) => (share == null ? "–" : `${(100 * share).toFixed(digits)}%`);

/** A model is never certain, so its chances are not rounded to 0% or 100%. @param {number} share */
export const chance = (share) => (share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : percent(share));

/** @param {number} seconds */
export function moment(seconds) {
  const date = new Date(1000 * seconds);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

/** For matching names: without case or accents, and with a space for whatever parts their words. @param {string} name */
export const fold = (name) =>
  name
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase()
    .replace(/[\s_\-./:]+/g, " ")
    .trim();

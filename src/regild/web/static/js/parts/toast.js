import { fill, h } from "../dom.js";

let timer;

/** A passing remark. Anything that needs a decision belongs elsewhere. */
export function toast(...content) {
  const holder = fill(document.querySelector("#toast"), h("p", null, content));
  clearTimeout(timer);
  timer = setTimeout(() => fill(holder), 4000);
}

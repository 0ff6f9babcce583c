import { fill, h, part } from "../dom.js";

let timer = 0;

/** A passing remark. Anything that needs a decision belongs elsewhere. @param {Content[]} content */
export function toast(...content) {
  const holder = fill(part("toast"), h("p", null, content));
  clearTimeout(timer);
  timer = setTimeout(() => fill(holder), 4000);
}

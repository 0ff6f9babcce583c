import { button, h } from "../dom.js";

/** Open a modal dialog. Call `close` on what comes back to close it. @param {string} title @param {Content[]} content */
export function dialog(title, ...content) {
  const heading = h("h2", { id: "dialog-title" }, title);
  const element = h("dialog", { "aria-labelledby": heading.id });
  // A selection that is dragged out of the dialog also ends in a click on its backdrop.
  let beganOutside = false;
  element.addEventListener("pointerdown", (event) => (beganOutside = event.target === element));
  element.addEventListener("click", (event) => beganOutside && event.target === element && element.close());
  element.addEventListener("close", () => element.remove());
  const leave = button("plain.close", { onclick: () => element.close(), key: "Esc" }, "Close");
  element.append(h("div.dialog-body", null, heading, content, leave));
  document.querySelector("dialog")?.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

import { button, h } from "../dom.js";

/** Open a modal dialog. Call `close` on what comes back to close it. */
export function dialog(title, ...content) {
  const heading = h("h2", { id: "dialog-title" }, title);
  const onclick = (event) => event.target === element && element.close();
  const element = h("dialog", { "aria-labelledby": heading.id, onclick, onclose: () => element.remove() });
  const leave = button("plain.close", { onclick: () => element.close(), key: "Esc" }, "Close");
  element.append(h("div.dialog-body", null, heading, content, leave));
  document.querySelector("dialog")?.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

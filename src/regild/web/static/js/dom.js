// Every element is made here. Strings only ever become text nodes, so nothing in a corpus can become markup.

/** @type {<Made extends HTMLElement | SVGElement>(element: Made, attributes: Attributes | null, children: Content) => Made} */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/** @type {(content: Content) => (Node | string)[]} */
function flattened(content) {
  if (Array.isArray(content)) return content.flatMap(flattened);
  if (!content) return [];
  // A direction override would show the rest of a text, or of a page's address, backwards.
  return [typeof content === "string" ? content.replace(/[\u202d\u202e]/g, "") : content];
}

/** @type {<Filled extends Element>(element: Filled, ...children: Content[]) => Filled} */
export function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
  return element;
}

/**
 * `h("p.note", { title }, "text")`. A tag may be followed by classes.
 * @type {<Selector extends string>(selector: Selector, attributes?: Attributes | null, ...children: Content[]) => ElementOf<Selector>}
 */
export function h(selector, attributes = null, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return /** @type {any} */ (build(element, attributes, children));
}

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** One of index.html's own elements. @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const focusPage = () => part("view").focus({ preventScroll: true });
/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/** @param {string} key */
export const keycap = (key) => h("kbd", { "aria-hidden": "true" }, key);

/**
 * A click with the mouse leaves the focus where it was, so that Enter and Space keep their meaning.
 * @type {(classes: string, attributes: Attributes & { key?: string }, ...children: Content[]) => HTMLButtonElement}
 */
export function button(classes, { key, ...attributes }, ...children) {
  const shortcut = key === "Esc" ? "Escape" : key;
  return h(
    `button.${classes}`,
    { type: "button", "aria-keyshortcuts": shortcut, onmousedown: (event) => event.preventDefault(), ...attributes },
    children,
    key && keycap(key),
  );
}

/** @param {string} caption @param {Content} control */
export const field = (caption, control) => h("label.field", null, h("span", null, caption), control);

/** @type {(options: string[][], chosen: string, attributes?: Attributes) => HTMLSelectElement} */
export function select(options, chosen, attributes) {
  const items = options.map(([value, caption]) => h("option", { value, selected: value === chosen }, caption));
  return h("select", attributes, items);
}

/** @type {(classes: string, submit: () => unknown, ...children: Content[]) => HTMLFormElement} */
export function form(classes, submit, ...children) {
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    submit();
  }
  return h(`form.${classes}`, { onsubmit, autocomplete: "off" }, children);
}

/** @param {string[]} columns @param {Content[][]} rows */
export function table(columns, rows) {
  const head = columns.map((name) => h("th", { scope: "col" }, name));
  const body = rows.map((cells) => cells.map((cell) => h("td", null, cell))).map((cells) => h("tr", null, cells));
  return h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, body));
}

/** @param {number} share */
export const meter = (share) => h("span.meter", { "--share": share, "aria-hidden": "true" });
/** @param {string} title @param {Content[]} details */
export const empty = (title, ...details) => h("div.empty", null, h("h2", null, title), details);
/** @param {Error} error */
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

/** @type {WeakMap<Element, Promise<Content>>} */
const awaited = new WeakMap();

/**
 * Fill `element` with what `load` resolves to, or with why it failed. Only the latest call for an element counts.
 * @param {Element} element @param {() => Promise<Content>} load
 */
export async function fillLater(element, load) {
  const loading = load().catch(problem);
  awaited.set(element, loading);
  element.setAttribute("aria-busy", "true");
  const content = await loading;
  if (awaited.get(element) !== loading) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

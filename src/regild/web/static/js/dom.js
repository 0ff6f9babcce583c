// Every element is made here. Strings only ever become text nodes, so nothing in a corpus can become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

// A direction override would show the rest of a text, or of a page's address, backwards.
const inOrder = (child) => (typeof child === "string" ? child.replace(/[\u202d\u202e]/g, "") : child);

/** Replace an element's children. Lists are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children
      .flat(Infinity)
      .filter((child) => child != null && child !== false && child !== "")
      .map(inOrder),
  );
  return element;
}

/** `h("p.note", { title }, "text")`. A tag may be followed by classes. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return build(element, attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const keycap = (key) => h("kbd", { "aria-hidden": "true" }, key);

/** A click with the mouse leaves the focus where it was, so that Enter and Space keep their meaning. */
export function button(classes, { key, ...attributes }, ...children) {
  const onmousedown = (event) => event.preventDefault();
  const all = { type: "button", "aria-keyshortcuts": key === "Esc" ? "Escape" : key, onmousedown, ...attributes };
  return h(`button.${classes}`, all, children, key && keycap(key));
}

export const field = (caption, control) => h("label.field", null, h("span", null, caption), control);

/** `options` are [value, caption] pairs. */
export function select(options, chosen, attributes) {
  const option = ([value, caption]) => h("option", { value, selected: value === chosen }, caption);
  return h("select", attributes, options.map(option));
}

export function form(classes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form.${classes}`, { onsubmit, autocomplete: "off" }, children);
}

export function table(columns, rows) {
  const head = h(
    "tr",
    null,
    columns.map((name) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      null,
      cells.map((cell) => h("td", null, cell)),
    ),
  );
  return h("table", null, h("thead", null, head), h("tbody", null, body));
}

export const meter = (share) => h("span.meter", { "--share": share, "aria-hidden": "true" });
export const empty = (title, ...details) => h("div.empty", null, h("h2", null, title), details);
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

/** Fill `element` with what `load` resolves to, or with why it failed. Only the latest call for an element counts. */
export async function fillLater(element, load) {
  const turn = (element.turn = Symbol());
  element.setAttribute("aria-busy", "true");
  const content = await load().catch(problem);
  if (element.turn !== turn) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

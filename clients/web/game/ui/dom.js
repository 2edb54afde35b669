// Builds the page. Strings become text nodes and nothing is ever parsed, so a player's words cannot be markup.

/**
 * @typedef {Node | string | false | undefined} Child
 * @typedef {(game: import("../game.js").Game) => HTMLElement} Panel
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just the classes.
 * @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  fill(made, ...children);
  return made;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * One that is clicked does not keep the keyboard, which the game needs.
 * @type {(properties: string | Partial<HTMLButtonElement>, action: () => unknown, ...children: Child[]) => HTMLButtonElement}
 */
export function button(properties, action, ...children) {
  const made = Object.assign(element("button", properties, ...children), { type: "button" });
  made.addEventListener("click", (event) => {
    if (event.detail > 0) made.blur();
    action();
  });
  return made;
}

/**
 * One for each line of a world's description, and none if it is empty.
 * @param {string} description
 */
export const paragraphs = (description) =>
  description
    .split("\n")
    .flatMap((line) => (line.trim() ? element("p", { className: "lore", dir: "auto" }, line) : []));

/**
 * A framed panel with a title and a button that closes it.
 * @type {(id: string, title: Child, close: () => unknown, ...children: Child[]) => HTMLElement}
 */
export function sheet(id, title, close, ...children) {
  const header = element(
    "header",
    "",
    element("h2", "", title),
    button({ className: "close", ariaLabel: "Close" }, close, "×"),
  );
  return element("section", { id, className: "frame sheet", hidden: true }, header, ...children);
}

/** @type {(submit: () => unknown, ...children: Node[]) => HTMLFormElement} */
export function form(submit, ...children) {
  const made = element("form", "", ...children);
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return made;
}

/**
 * Gives a function to call in each frame, which calls `show` only when its values differ from the last.
 * @template {unknown[]} Values
 * @param {(...values: Values) => void} show
 * @returns {(...values: Values) => void}
 */
export function whenChanged(show) {
  /** @type {Values | undefined} */
  let last;
  return (...values) => {
    if (last?.every((value, index) => value === values[index])) return;
    last = values;
    show(...values);
  };
}

/** @param {string} className */
export function meter(className) {
  const [bar, text] = [element("i", ""), element("span", "")];
  const show = whenChanged((/** @type {number} */ value, /** @type {number} */ most) => {
    bar.style.transform = `scaleX(${most > 0 ? Math.min(value / most, 1) : 0})`;
    text.textContent = `${value} / ${most}`;
  });
  return { node: element("div", `meter ${className}`, bar, text), show };
}

/**
 * Enter and Escape belong to the input method while it composes. Safari says so only by the key code.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * What a field holds, if that is a whole number that the protocol can carry.
 * @param {HTMLInputElement} field
 */
export function amountIn(field) {
  const digits = field.value.normalize("NFKC").trim() || "0";
  return /^\d{1,18}$/.test(digits) ? BigInt(digits) : undefined;
}

// The inputs of a panel that a script describes. Each outlasts a redrawing, with what the player put in it.

import { button, element, fill } from "../dom.js";
import { itemLine, itemSlot } from "../items.js";

/**
 * @import { Stack } from "../../../client/index.js"
 * @import { Input } from "../../described.js"
 * @import { Game } from "../../game.js"
 *
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {(input: Input) => void} show
 * @property {() => string} text What a press sends.
 * @property {() => string} [picked] The id of a stack.
 */

export class Fields {
  #game;
  /** @type {Map<string, {input: Input, control: Control}>} */
  #byName = new Map();

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  /**
   * An input starts afresh if it is new, is named in `clear`, or has been given another value.
   * @param {Input[]} inputs
   * @param {string[]} clear
   */
  replace(inputs, clear) {
    const before = this.#byName;
    this.#byName = new Map();
    for (const input of inputs) {
      const old = before.get(input.name);
      const isKept = old?.input.kind === input.kind && old.input.value === input.value && !clear.includes(input.name);
      const make = input.kind === "stack" ? stackPicker : input.kind === "choice" ? choiceList : textBox;
      this.#byName.set(input.name, { input, control: isKept ? old.control : make(this.#game, input, this) });
    }
    this.refresh();
  }

  refresh() {
    for (const { input, control } of this.#byName.values()) control.show(input);
  }

  /** @param {Input} input */
  draw({ name, kind, label, isOptional }) {
    const caption = element("span", "caption", label, isOptional && element("small", "", " (optional)"));
    const className = `field ${["text", "lines", "number", "choice", "stack"].find((it) => it === kind) ?? "text"}`;
    return element(
      kind === "stack" ? "div" : "label",
      isOptional ? `${className} optional` : className,
      caption,
      this.nodeOf(name),
    );
  }

  /** @param {Stack} stack */
  hasPicked({ id }) {
    return [...this.#byName.values()].some(({ control }) => control.picked?.() === String(id));
  }

  /** @param {string} name */
  nodeOf(name) {
    return this.#byName.get(name)?.control.node;
  }

  /** @param {Element | null} node */
  nameOf(node) {
    return [...this.#byName].find(([, { control }]) => control.node.contains(node))?.[0];
  }

  /**
   * As the fields of a request.
   * @param {string[]} names
   */
  read(names) {
    const named = names.flatMap((name) => this.#byName.get(name) ?? []);
    return Object.fromEntries(named.map(({ input, control }) => [input.field, control.text()]));
  }
}

/** @type {(game: Game, input: Input) => Control} */
function textBox(_, { kind, value }) {
  const isNumber = kind === "number";
  const node =
    kind === "lines"
      ? element("textarea", { value, rows: 3 })
      : element("input", { value, autocomplete: "off", inputMode: isNumber ? "numeric" : "text" });
  return {
    node,
    show({ label }) {
      node.ariaLabel = label;
    },
    // An input method may give full-width digits.
    text: () => (isNumber ? node.value.normalize("NFKC") : node.value),
  };
}

/** @type {(game: Game, input: Input) => Control} */
function choiceList(_, { value: first }) {
  const node = element("select", "");
  return {
    node,
    show({ label, choices, isOptional }) {
      const chosen = node.options.length > 0 ? node.value : first;
      const all = isOptional ? [{ value: "", text: "" }, ...choices] : choices;
      node.ariaLabel = label;
      fill(node, ...all.map(({ value, text }) => element("option", { value, selected: value === chosen }, text)));
    },
    text: () => node.value,
  };
}

/**
 * It shows the bag until something is picked.
 * @type {(game: Game, input: Input, fields: Fields) => Control}
 */
function stackPicker(game, first, fields) {
  const node = element("div", { role: "group" });
  const count = element("input", { ariaLabel: "Count", inputMode: "numeric", autocomplete: "off" });
  const counter = element("label", "counter", "Count", count);
  const [line, putBack] = [element("span", "line"), button("", () => pick(undefined), "Put back")];
  const picked = element("div", "picked", line, counter, putBack);
  let chosen = first.value;

  /** @param {Stack | undefined} stack */
  function pick(stack) {
    [chosen, count.value] = stack ? [String(stack.id), String(stack.count)] : ["", ""];
    fields.refresh();
  }

  /** @param {Input} input */
  function show({ label, stacks: allowed, isWhole }) {
    const stacks = (game.view.inventory?.stacks ?? []).filter(({ id }) => allowed.includes(String(id)));
    const stack = stacks.find(({ id }) => String(id) === chosen);
    node.ariaLabel = label;
    node.className = stack ? "" : "unpicked";
    counter.hidden = !stack || stack.count === 1n || isWhole;
    if (stack) {
      fill(line, itemLine(game.content, stack));
      // The count must not lose the keyboard.
      if (picked.parentNode !== node) fill(node, picked);
      return;
    }
    chosen = "";
    const slots = stacks.filter((it) => !fields.hasPicked(it)).map((it) => itemSlot(game.content, it, () => pick(it)));
    fill(
      node,
      slots.length > 0 ? element("div", "slots", ...slots) : element("p", "", "Your bag has nothing for this."),
    );
  }

  // An empty count is sent as 0, since none would mean the whole stack.
  const text = () => (counter.hidden ? chosen : `${chosen} ${count.value.normalize("NFKC").trim() || 0}`);
  return { node, show, text, picked: () => chosen };
}

// The inputs of a panel that a script describes. Each outlasts a redrawing, with what the player put in it.

import { element, fill } from "../dom.js";
import { itemLine, itemSlot } from "../items.js";

/**
 * @import { Input } from "../../described.js"
 * @import { Game } from "../../game.js"
 *
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {(input: Input) => void} show
 * @property {() => string} text What a press sends.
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
      this.#byName.set(input.name, { input, control: isKept ? old.control : make(this.#game, input) });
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
    return element(kind === "stack" ? "div" : "label", className, caption, this.nodeOf(name));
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

/** @type {(game: Game, input: Input) => Control} */
function stackPicker(game, first) {
  const [slots, picked] = [element("div", "slots"), element("span", "")];
  const count = element("input", { ariaLabel: "Count", inputMode: "numeric", autocomplete: "off" });
  const counter = element("label", "counter", "Count", count);
  const node = element("div", { className: "picker", role: "group" }, slots, element("div", "picked", picked, counter));
  let chosen = first.value;

  /** @param {Input} input */
  function show(input) {
    const stacks = (game.view.inventory?.stacks ?? []).filter(({ id }) => input.stacks.includes(String(id)));
    const stack = stacks.find(({ id }) => String(id) === chosen);
    if (!stack) chosen = "";
    const buttons = stacks.map((it) => {
      const slot = itemSlot(game.content, it, () => {
        [chosen, count.value] = [it === stack ? "" : String(it.id), String(it.count)];
        show(input);
      });
      slot.ariaPressed = String(it === stack);
      return slot;
    });
    fill(slots, ...buttons);
    const hint = stacks.length > 0 ? "Pick an item from your bag." : "Nothing in your bag will do.";
    fill(picked, stack ? itemLine(game.content, stack) : element("p", "", hint));
    counter.hidden = !stack || stack.count === 1n || input.isWhole;
    node.ariaLabel = input.label;
  }

  // An empty count is sent as 0, since none would mean the whole stack.
  const text = () => (counter.hidden ? chosen : `${chosen} ${count.value.normalize("NFKC").trim() || 0}`);
  return { node, show, text };
}

// Reads the panels that scripts describe (docs/panels.md). Whatever has another shape is left out.

import { CELL } from "../client/index.js";
import { isPlainObject } from "../client/script.js";
import { isAmount, isId, isText, tablesIn } from "./scripted.js";

/**
 * @import { Content, Table } from "../client/index.js"
 * @import { Goods } from "./attributes.js"
 *
 * @typedef {{text: string, id?: number, inputs: string[], confirm: string, isChosen: boolean}} Button
 * @typedef {{goods: Goods} | {gold: number} | {timeMs: number} | {have: number, need: number} |
 *   {text: string, tone: string}} Cell
 * @typedef {{cells: Cell[], buttons: Button[]}} Row
 * @typedef {ReturnType<typeof readInput>} Input
 * @typedef {ReturnType<typeof readBlock>} Block
 * @typedef {NonNullable<ReturnType<typeof readPanel>>} Described
 */

/** The largest container. */
const SLOTS_MAX = 256;
const TONES = ["good", "bad", "faint"];

/** @type {(value: unknown) => string} */
const textOf = (value) => (isText(value) ? value : "");

/** @type {(list: unknown) => string[]} */
const textsIn = (list) => (Array.isArray(list) ? list.filter(isText) : []);

/** @type {(value: unknown) => number | undefined} */
const amountOf = (value) => (isAmount(value) ? value : undefined);

/** @type {(tone: unknown) => string} */
const toneOf = (tone) => TONES.find((it) => it === tone) ?? "";

/** @type {(list: unknown) => Button[]} */
const readButtons = (list) =>
  tablesIn(list).map(({ text, id, inputs, confirm, chosen }) => ({
    text: textOf(text),
    id: amountOf(id),
    inputs: textsIn(inputs),
    confirm: textOf(confirm),
    isChosen: chosen === true,
  }));

/** @type {(stack: Table) => Goods} */
function readGoods({ item, count, data, bonus, bound }) {
  /** @type {Map<string, bigint>} */
  const amounts = new Map();
  for (const [stat, amount] of Object.entries(tablesIn([bonus])[0] ?? {})) {
    // A script gives speed in cells.
    const whole = Math.round(Number(amount) * (stat === "speed" ? CELL : 1));
    if (Number.isSafeInteger(whole)) amounts.set(stat, BigInt(whole));
  }
  const attributes = { data, bonus: amounts, bound: bound === true };
  return { item: textOf(item), count: BigInt(amountOf(count) ?? 1), attributes };
}

/** @type {(cell: unknown) => Cell} */
function readCell(cell) {
  const [table] = tablesIn([cell]);
  if (!table) return { text: String(cell), tone: "" };
  const { item, gold, time, have, need, text, tone } = table;
  if (isText(item)) return { goods: readGoods(table) };
  if (typeof gold === "number") return { gold };
  if (typeof time === "number") return { timeMs: time * 1000 };
  if (typeof have === "number" && typeof need === "number") return { have, need };
  return { text: textOf(text), tone: toneOf(tone) };
}

/** @type {(row: Table) => Row} */
const readRow = ({ cells, buttons }) => ({
  cells: Array.isArray(cells) ? cells.map(readCell) : [],
  buttons: readButtons(buttons),
});

/** @param {Table} input */
const readInput = (input) => ({
  name: textOf(input.name),
  field: textOf(input.field),
  label: textOf(input.label),
  kind: textOf(input.kind),
  value: textOf(input.value),
  isOptional: input.optional === true,
  isWhole: input.whole === true,
  choices: tablesIn(input.choices).map(({ value, text }) => ({ value: textOf(value), text: textOf(text) })),
  stacks: textsIn(input.stacks),
});

/** @param {Table} block */
const readBlock = (block) => ({
  heading: textOf(block.heading),
  text: textOf(block.text),
  tone: toneOf(block.tone),
  columns: textsIn(block.columns),
  rows: tablesIn(block.rows).map(readRow),
  slots: tablesIn(block.slots).map((slot) => ({ goods: readGoods(slot), id: amountOf(slot.id) })),
  size: Math.min(amountOf(block.size) ?? 0, SLOTS_MAX),
  empty: textOf(block.empty),
  inputs: tablesIn(block.inputs).map(readInput),
  buttons: readButtons(block.buttons),
});

/** @param {Table} fields */
export function readPanel({ key, version, title, npc, tabs, pages, body, error, success, clear }) {
  if (!isText(key) || !isAmount(version) || !isText(title)) return undefined;
  return {
    key,
    version,
    title,
    npc: isId(npc) ? BigInt(npc) : undefined,
    tabs: readButtons(tabs),
    pages: readButtons(pages),
    body: tablesIn(body).map(readBlock),
    error: textOf(error),
    success: textOf(success),
    clear: textsIn(clear),
  };
}

/** @type {(menu: unknown) => {key: string, label: string}[]} */
export const readMenu = (menu) =>
  tablesIn(menu).flatMap(({ key, label }) => (isText(key) && isText(label) ? { key, label } : []));

/** The fields of what `readPanel` gives that are words for the player. The others go back to the script. */
const WORDS = new Set(["title", "error", "success", "heading", "text", "columns", "empty", "label", "confirm"]);

/**
 * @template T
 * @param {Content} content
 * @param {T} part A panel or a menu, or any part of one.
 * @returns {T}
 */
export function translated(content, part, field = "") {
  if (typeof part === "string" && WORDS.has(field)) return /** @type {T} */ (content.translate(part));
  if (Array.isArray(part)) return /** @type {T} */ (part.map((it) => translated(content, it, field)));
  if (!isPlainObject(part) || field === "goods") return part;
  const fields = Object.entries(part).map(([name, value]) => [name, translated(content, value, name)]);
  return Object.fromEntries(fields);
}

// Draws the blocks of a panel that a script describes.

import { element, meter } from "../dom.js";
import { emptySlots, itemLine, itemSlot, purse } from "../items.js";

/**
 * @import { Block, Button, Cell, Input } from "../../described.js"
 * @import { Game } from "../../game.js"
 *
 * @typedef {object} Parts What the panel itself makes and does.
 * @property {(button: Button) => HTMLButtonElement} button
 * @property {(input: Input) => HTMLElement} input
 * @property {(id: number) => void} pressSlot
 */

/** Or an empty vault would push all else out of sight. */
const EMPTY_SLOTS_MAX = 13;
/** Each with its length in seconds. */
const TIME_UNITS = Object.entries({ d: 86_400, h: 3600, min: 60 });

/** @type {(game: Game, block: Block, parts: Parts) => HTMLElement} */
export function drawBlock(game, block, parts) {
  const { heading, text, tone, rows, slots, size, empty, inputs } = block;
  const buttons = block.buttons.map(parts.button);
  if (inputs.length > 0) buttons[0]?.classList.add("primary");
  const actions = buttons.length > 0 && element("div", "actions", ...buttons);
  const filled = slots.map(({ goods, id }) =>
    itemSlot(game.content, goods, () => id !== undefined && parts.pressSlot(id)),
  );
  return element(
    "div",
    "block",
    heading && element("h3", "", heading),
    text && element("p", { className: `words ${tone}`, dir: "auto" }, text),
    rows.length > 0 && drawTable(game, block, parts),
    slots.length + size > 0 &&
      element("div", "slots", ...filled, ...emptySlots(Math.min(size - slots.length, EMPTY_SLOTS_MAX))),
    size > 0 && element("p", "", `${slots.length} of ${size} slots used`),
    rows.length + slots.length === 0 && empty && element("p", "empty", empty),
    inputs.length > 0 ? element("div", "fields", ...inputs.map(parts.input), actions) : actions,
  );
}

/** @type {(game: Game, block: Block, parts: Parts) => HTMLElement} */
function drawTable(game, { columns, rows }, parts) {
  const width = Math.max(columns.length, ...rows.map(({ cells }) => cells.length));
  const hasButtons = rows.some(({ buttons }) => buttons.length > 0);
  const across = Array.from({ length: width }, (_, index) => index);
  const head = element(
    "tr",
    "",
    ...across.map((at) => element("th", "", columns[at])),
    hasButtons && element("th", ""),
  );
  const lines = rows.map(({ cells, buttons }) => {
    const drawn = across.map((at) => {
      const node = element("td", "", cells[at] && drawCell(game, cells[at]));
      // A narrow window has no room for columns, and shows this before the cell.
      node.dataset.column = columns[at] ?? "";
      return node;
    });
    const actions = hasButtons && element("td", "buttons", element("div", "actions", ...buttons.map(parts.button)));
    return element("tr", "", ...drawn, actions);
  });
  const className = width + Number(hasButtons) > 3 ? "wide" : "";
  return element("table", className, columns.length > 0 && element("thead", "", head), element("tbody", "", ...lines));
}

/** @type {(game: Game, cell: Cell) => HTMLElement | undefined} */
function drawCell(game, cell) {
  if ("goods" in cell) return itemLine(game.content, cell.goods);
  if ("gold" in cell) return purse(game.content, cell.gold.toLocaleString("en"));
  if ("timeMs" in cell) return element("time", { title: new Date(cell.timeMs).toLocaleString() }, fromNow(cell.timeMs));
  if ("text" in cell) return cell.text ? element("bdi", cell.tone, cell.text) : undefined;
  const progress = meter(cell.have >= cell.need ? "progress met" : "progress");
  progress.show(cell.have, cell.need);
  return progress.node;
}

/** @param {number} timeMs From 1970. */
function fromNow(timeMs) {
  const seconds = (timeMs - Date.now()) / 1000;
  const unit = TIME_UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 5 ? "in under 1 min" : "just now";
  const span = `${Math.round(Math.abs(seconds) / unit[1])} ${unit[0]}`;
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

// How items are shown, in any panel.

import { CELL } from "../../client/index.js";
import { itemPicture } from "../art/pictures.js";
import { dataLines, isPlain, ownName, plusOf } from "../attributes.js";
import { button, element, paragraphs } from "./dom.js";
import { withTip } from "./tip.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Item } from "../../client/protocol.js"
 * @import { Goods } from "../attributes.js"
 */

/** @type {(content: Content, key: string) => string} */
export const itemName = (content, key) => content.nameOf(content.items.get(key) ?? { key });

/** @type {(content: Content, goods: Goods) => string} */
export const goodsName = (content, { item, attributes }) => ownName(itemName(content, item), attributes);

/** @type {(content: Content, goods: Goods, action: () => unknown) => HTMLButtonElement} */
export function itemSlot(content, goods, action) {
  const { item, count, attributes } = goods;
  const slot = button(
    { className: "slot", ariaLabel: goodsName(content, goods) },
    action,
    itemPicture(content, item),
    count > 1n && element("b", "count", String(count)),
    plusOf(attributes) && element("b", "plus", plusOf(attributes)),
  );
  slot.classList.toggle("unique", !isPlain(goods));
  slot.classList.toggle("bound", attributes?.bound === true);
  return withTip(slot, () => itemCard(content, goods));
}

/**
 * Its name, and all that is known of it.
 * @type {(content: Content, goods: Goods) => HTMLElement[]}
 */
export function itemCard(content, goods) {
  const item = content.items.get(goods.item);
  return [
    element("h3", isPlain(goods) ? "" : "unique", goodsName(content, goods)),
    ...(item ? describe(content, item) : [element("p", "", "The world has no use for it now.")]),
    ...ownFacts(content, goods).map(({ text, tone }) => element("p", "", element("bdi", tone, text))),
  ];
}

/**
 * Its icon and name, for a list. What sets it apart is spelled out, since a buyer must see that.
 * @type {(content: Content, goods: Goods) => HTMLElement}
 */
export function itemLine(content, goods) {
  const facts = ownFacts(content, goods).map(({ text, tone }) => element("bdi", tone, text));
  const words = element(
    "span",
    "",
    element("bdi", isPlain(goods) ? "" : "unique", goodsName(content, goods)),
    goods.count > 1n && ` ×${goods.count}`,
    facts.length > 0 && element("small", "", ...facts),
  );
  const icon = itemPicture(content, goods.item);
  return withTip(element("span", "item", icon, words), () => itemCard(content, goods));
}

/** @param {number} count */
export const emptySlots = (count) => Array.from({ length: Math.max(count, 0) }, () => element("span", "slot"));

/** @type {(content: Content, amount: Node | string) => HTMLElement} */
export const purse = (content, amount) => element("div", "purse", itemPicture(content, "gold"), amount);

/** @type {(content: Content, bonus: Iterable<[string, number | bigint]>) => string[]} */
const gainsOf = (content, bonus) =>
  Array.from(bonus)
    .filter(([, amount]) => Number(amount) !== 0)
    .map(([stat, amount]) => {
      const shown = stat === "speed" ? Number((Number(amount) / CELL).toFixed(2)) : amount;
      return `${amount > 0 ? "+" : ""}${shown} ${content.nameOf(content.stats.get(stat) ?? { key: stat })}`;
    });

/** @type {(content: Content, goods: Goods) => {text: string, tone: string}[]} */
function ownFacts(content, { item, attributes }) {
  if (!attributes) return [];
  const kind = itemName(content, item);
  // Or a rusty sword could be sold under the name of a better one.
  const isDisguised = !ownName(kind, attributes).toLowerCase().includes(kind.toLowerCase());
  return [
    ...(isDisguised ? [{ text: kind, tone: "" }] : []),
    ...gainsOf(content, [...attributes.bonus].sort()).map((text) => ({
      text,
      tone: text.startsWith("+") ? "good" : "bad",
    })),
    ...dataLines(attributes).map((text) => ({ text, tone: "" })),
    ...(attributes.bound ? [{ text: "Bound", tone: "bad" }] : []),
  ];
}

/** @type {(content: Content, item: Item) => HTMLElement[]} */
export function describe(content, item) {
  const { slot, bonus, health, mana, buff, usable } = item;
  const { declared = new Map(), ...builtIn } = bonus ?? {};
  const facts = [
    slot && `Worn: ${slot}`,
    ...gainsOf(content, [...Object.entries(builtIn), ...[...declared].sort()]),
    health > 0 && `Restores ${health} health`,
    mana > 0 && `Restores ${mana} mana`,
    buff && `Gives ${content.nameOf(content.buffs.get(buff) ?? { key: buff })}`,
  ];
  const lore = paragraphs(content.descriptionOf(item));
  const line = facts.filter(Boolean).join(" · ");
  if (lore.length > 0 && !line) return lore;
  return [...lore, element("p", "", line || (usable ? "It can be used." : "Someone may want it."))];
}

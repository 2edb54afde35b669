// How items are shown, in any panel.

import { CELL } from "../../client/index.js";
import { itemIcon } from "../art/icons.js";
import { dataLines, isPlain, ownName, plusOf } from "../attributes.js";
import { button, element, picture } from "./dom.js";
import { withTip } from "./tip.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Item } from "../../client/protocol.js"
 * @import { Goods } from "../attributes.js"
 */

/** @type {(content: Content, key: string) => string} */
export const itemName = (content, key) => content.items.get(key)?.name ?? key;

/** @type {(content: Content, goods: Goods) => string} */
export const goodsName = (content, { item, attributes }) => ownName(itemName(content, item), attributes);

/** @type {(content: Content, goods: Goods, action: () => unknown) => HTMLButtonElement} */
export function itemSlot(content, goods, action) {
  const { item, count, attributes } = goods;
  const slot = button(
    { className: "slot", ariaLabel: goodsName(content, goods) },
    action,
    picture(itemIcon(item, content.items.get(item))),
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
    element("p", "", item ? describe(content, item) : "The world has no use for it now."),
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
  const icon = picture(itemIcon(goods.item, content.items.get(goods.item)));
  return withTip(element("span", "item", icon, words), () => itemCard(content, goods));
}

/** @param {number} count */
export const emptySlots = (count) => Array.from({ length: Math.max(count, 0) }, () => element("span", "slot"));

/** @param {Node | string} amount */
export const purse = (amount) => element("div", "purse", picture(itemIcon("gold", undefined)), amount);

/** @type {(bonus: Iterable<[string, number | bigint]>) => string[]} */
const gainsOf = (bonus) =>
  Array.from(bonus)
    .filter(([, amount]) => Number(amount) !== 0)
    .map(([stat, amount]) => {
      const shown = stat === "speed" ? Number((Number(amount) / CELL).toFixed(2)) : amount;
      return `${amount > 0 ? "+" : ""}${shown} ${stat}`;
    });

/** @type {(content: Content, goods: Goods) => {text: string, tone: string}[]} */
function ownFacts(content, { item, attributes }) {
  if (!attributes) return [];
  const kind = itemName(content, item);
  // Or a rusty sword could be sold under the name of a better one.
  const isDisguised = !ownName(kind, attributes).toLowerCase().includes(kind.toLowerCase());
  return [
    ...(isDisguised ? [{ text: kind, tone: "" }] : []),
    ...gainsOf([...attributes.bonus].sort()).map((text) => ({ text, tone: text.startsWith("+") ? "good" : "bad" })),
    ...dataLines(attributes).map((text) => ({ text, tone: "" })),
    ...(attributes.bound ? [{ text: "Bound", tone: "bad" }] : []),
  ];
}

/** @type {(content: Content, item: Item) => string} */
export function describe(content, { slot, bonus, health, mana, buff, usable }) {
  const facts = [
    slot && `Worn: ${slot}`,
    ...gainsOf(Object.entries(bonus ?? {})),
    health > 0 && `Restores ${health} health`,
    mana > 0 && `Restores ${mana} mana`,
    buff && `Gives ${content.buffs.get(buff)?.name ?? buff}`,
  ];
  return facts.filter(Boolean).join(" · ") || (usable ? "It can be used." : "Someone may want it.");
}

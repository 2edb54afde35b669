// How items are shown, in any panel.

import { CELL } from "../../client/index.js";
import { itemIcon } from "../art/icons.js";
import { button, element, picture } from "./dom.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Stack } from "../../client/items.js"
 * @import { Item } from "../../client/protocol.js"
 */

/** @type {(content: Content, key: string) => string} */
export const itemName = (content, key) => content.items.get(key)?.name ?? key;

/** @type {(content: Content, stack: Stack, action: () => unknown) => HTMLButtonElement} */
export function itemSlot(content, { item, count }, action) {
  const name = itemName(content, item);
  const icon = picture(itemIcon(item, content.items.get(item)));
  return button(
    { className: "slot", title: name, ariaLabel: name },
    action,
    icon,
    count > 1n && element("b", "count", String(count)),
  );
}

/** @param {number} count */
export const emptySlots = (count) => Array.from({ length: Math.max(count, 0) }, () => element("span", "slot"));

/** @param {Node | string} amount */
export const purse = (amount) => element("div", "purse", picture(itemIcon("gold", undefined)), amount);

/** @type {(content: Content, item: Item) => string} */
export function describe(content, { slot, bonus, health, mana, buff, usable }) {
  const gains = Object.entries({ ...bonus, speed: (bonus?.speed ?? 0) / CELL }).filter(([, amount]) => amount !== 0);
  const facts = [
    slot && `Worn: ${slot}`,
    ...gains.map(([stat, amount]) => `${amount > 0 ? "+" : ""}${amount} ${stat}`),
    health > 0 && `Restores ${health} health`,
    mana > 0 && `Restores ${mana} mana`,
    buff && `Gives ${content.buffs.get(buff)?.name ?? buff}`,
  ];
  return facts.filter(Boolean).join(" · ") || (usable ? "It can be used." : "Someone may want it.");
}

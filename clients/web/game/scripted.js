// What the game understands of a world's scripts. They may send anything, so what has another shape is left out.

import { shorten } from "./attributes.js";

/**
 * @import { Entity, Table } from "../client/index.js"
 * @import { Inventory, Stack } from "../client/items.js"
 *
 * @typedef {{npc: bigint, speaker: string, text: string, options: string[]}} Dialogue
 * @typedef {{item: string, buy?: bigint, sell?: bigint}} Ware
 * @typedef {{npc: bigint, title: string, wares: Ware[]}} Shop
 * @typedef {{text: string, have: number, need: number}} Goal
 * @typedef {{key: string, title: string, text: string, goals: Goal[]}} Quest
 */

/** A title is drawn on one line. */
const TITLE_LETTERS_MAX = 40;
const TAG_LETTERS_MAX = 8;

/** @type {(value: unknown) => value is string} */
export const isText = (value) => typeof value === "string";

/** @type {(value: unknown) => value is number} */
export const isAmount = (value) => Number.isSafeInteger(value) && Number(value) >= 0;

/** @type {(value: unknown) => value is string} */
export const isId = (value) => isText(value) && /^\d{1,20}$/.test(value);

/** @type {(list: unknown) => Table[]} */
export const tablesIn = (list) => (Array.isArray(list) ? list.filter((it) => typeof it === "object") : []);

/** @type {(fields: Table) => Dialogue | undefined} */
export function readDialogue({ npc, speaker = "", text, options = [] }) {
  // An option is answered by its place, so none can be left out.
  const fits = isId(npc) && isText(speaker) && isText(text) && Array.isArray(options) && options.every(isText);
  return fits ? { npc: BigInt(npc), speaker, text, options } : undefined;
}

/** @type {(fields: Table) => Shop | undefined} */
export function readShop({ npc, title = "Shop", wares }) {
  if (!isId(npc) || !isText(title) || !Array.isArray(wares)) return undefined;
  /** @param {unknown} price */
  const priced = (price) => (isAmount(price) ? BigInt(price) : undefined);
  /** @type {(ware: Table) => Ware[]} */
  const read = ({ item, buy, sell }) => (isText(item) ? [{ item, buy: priced(buy), sell: priced(sell) }] : []);
  return { npc: BigInt(npc), title, wares: tablesIn(wares).flatMap(read) };
}

/** @type {(quests: unknown, inventory: Inventory | undefined) => Quest[]} */
export function readQuests(quests, inventory) {
  /** @type {(goal: Table) => Goal[]} */
  function readGoal({ text, need, have, item }) {
    const count = isText(item) ? Number(carried(inventory?.stacks ?? [], item)) : have;
    return isText(text) && isAmount(need) && isAmount(count) ? [{ text, need, have: Math.min(count, need) }] : [];
  }
  return tablesIn(quests).flatMap(({ key, title, text = "", goals }) =>
    isText(key) && isText(title) && isText(text) ? { key, title, text, goals: tablesIn(goals).flatMap(readGoal) } : [],
  );
}

/**
 * How many of an item are in the bag, and not worn.
 * @type {(stacks: Stack[], item: string) => bigint}
 */
export const carried = (stacks, item) =>
  stacks.reduce((sum, stack) => (stack.item === item && !stack.worn ? sum + stack.count : sum), 0n);

/** @param {Entity} entity */
export const titleOf = ({ scripted: { title } }) => (isText(title) ? shorten(title, TITLE_LETTERS_MAX) : "");

/** @param {Entity} entity */
export const guildTagOf = ({ scripted: { guild } }) => (isText(guild) ? shorten(guild, TAG_LETTERS_MAX) : "");

/** @param {Entity} entity */
export const isEnraged = ({ scripted: { phase }, isDead }) => typeof phase === "number" && phase > 1 && !isDead;

// What NPCs look like: people, dressed for the trade that their key or name tells of.

import { pick, roll } from "./chance.js";
import { WOOD } from "./colour.js";
import { person } from "./people.js";
import { matching } from "./words.js";

/**
 * @import { Look } from "./bestiary.js"
 * @import { Outfit } from "./people.js"
 * @typedef {Partial<Outfit> & Pick<Outfit, "extras">} Dress
 */

const GREY = 0xdcdce6;

/** @type {[words: string, Dress][]} */
const TRADES = [
  ["guard captain knight soldier warden sergeant trainer", { hat: "helmet", weapon: "spear", extras: ["cape"] }],
  ["mage wizard witch alchemist sage", { hat: "wizard", weapon: "staff", extras: ["robe"] }],
  ["priest healer monk sister brother sexton keeper", { hat: "hood", extras: ["robe"] }],
  ["king queen mayor lord lady", { hat: "crown", extras: ["robe", "cape"] }],
  ["elder old hermit", { hair: GREY, weapon: "cane", extras: ["robe", "beard"] }],
  ["smith blacksmith armourer foreman miner", { coat: WOOD, weapon: "hammer", extras: ["apron", "beard"] }],
  [
    "merchant trader shopkeeper pedlar peddler grocer innkeeper baker cook apprentice",
    { hat: "cap", extras: ["apron"] },
  ],
  ["hunter ranger scout catcher ratcatcher", { coat: WOOD, hat: "cap", weapon: "bow", extras: ["cape"] }],
  ["herald crier bard", { hat: "cap", extras: ["cape", "robe"] }],
  ["farmer gardener fisher miller", { hat: "straw", extras: [] }],
];
/** @type {Dress[]} */
const PLAIN = [{ extras: ["robe"] }, { extras: ["apron"] }, { hat: "cap", extras: [] }, { hat: "straw", extras: [] }];

/** @param {string} words */
export const hasTrade = (words) => matching(TRADES, words) !== undefined;

/** @type {(body: Omit<Outfit, "extras">, words: string, seed: number) => Look} */
export function townsperson(body, words, seed) {
  const dress = matching(TRADES, words) ?? pick(PLAIN, roll(seed, 4));
  return {
    sprites: [],
    paint: person({ ...body, ...dress }),
    height: dress.hat === "wizard" ? 29 : dress.hat ? 26 : 23,
    size: 1,
  };
}

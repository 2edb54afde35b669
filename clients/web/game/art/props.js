// What props look like, by the words of their keys and names.

import { pick, roll } from "./chance.js";
import { DYES, GOLD, STEEL, tone, WOOD } from "./colour.js";
import { matching } from "./words.js";

/**
 * @import { Look } from "./bestiary.js"
 * @import { Pixels } from "./pixels.js"
 * @typedef {{height: number, paint: (art: Pixels, colour: number, bob: number) => void}} Thing
 */

const STONE = 0x8a8798;
const LEAF = 0x3f9a4e;

/** @type {Thing} */
const VEIN = {
  height: 14,
  paint(art, colour, bob) {
    art.polygon(STONE, [-8, 0], [-7, -7], [-3, -13], [3, -12], [7, -6], [8, 0]);
    art.polygon(tone(STONE, 0.25), [-7, -7], [-3, -13], [3, -12], [-1, -7]);
    art.polygon(tone(STONE, -0.3), [3, -12], [7, -6], [8, 0], [2, 0]);
    art.ball(-7, -2, 3, 2.4, STONE);
    for (const [x, y] of [
      [-4, -7],
      [0, -11],
      [3, -6],
      [-1, -4],
    ])
      art.block(x, y, 3, 3, colour);
    art.dot(bob ? 3 : -4, bob ? -6 : -7, 0xffffff);
  },
};

/** @type {Thing} */
const CHEST = {
  height: 13,
  paint(art) {
    art.block(-6, -12, 12, 2, tone(WOOD, 0.2));
    art.block(-7, -11, 14, 5, tone(WOOD, 0.12));
    art.block(-7, -6, 14, 6, WOOD);
    for (const x of [-5, 3]) art.block(x, -12, 2, 12, GOLD);
    art.rect(-7, -7, 14, 1, tone(WOOD, -0.6));
    art.block(-1, -8, 2, 4, STEEL);
  },
};

/** @type {Thing} */
const TRAP = {
  height: 8,
  paint(art) {
    art.oval(0, -3, 7.5, 3.5, tone(STEEL, -0.35));
    art.oval(0, -3, 5.5, 2, tone(STEEL, -0.8));
    art.oval(0, -3, 2, 1.2, 0xc8453c);
    for (const x of [-6, -3, 0, 3, 6]) {
      const sag = Math.abs(x) > 4 ? 1 : 0;
      art.polygon(STEEL, [x - 1.5, sag - 5], [x, sag - 9], [x + 1.5, sag - 5]);
      art.rect(x - 1, -2 - sag, 1, 2, 0xffffff);
    }
  },
};

/** @type {Thing} */
const HERB = {
  height: 14,
  paint(art, colour, bob) {
    for (const side of [-1, 1]) art.ball(side * 4, -2, 3.6, 1.8, LEAF);
    for (const [x, y] of [
      [-4, -8],
      [0, -11],
      [4, -7],
    ]) {
      art.line(0, -1, x + bob, y, tone(LEAF, 0.15));
      art.ball(x + bob, y, 2.3, 2.3, colour);
      art.dot(x + bob, y - 1, 0xfff6d0);
    }
  },
};

/** @type {Thing} */
const CRATE = {
  height: 13,
  paint(art, colour) {
    art.block(-6, -12, 12, 12, tone(WOOD, 0.25));
    art.rect(-4, -10, 8, 8, tone(WOOD, -0.1));
    art.line(-4, -3, 3, -10, tone(WOOD, 0.25), 2);
    art.block(-2, -8, 4, 4, colour);
  },
};

/** @type {[words: string, Thing][]} */
const THINGS = [
  ["chest coffer treasure strongbox", CHEST],
  ["trap snare spike", TRAP],
  ["herb flower plant bush berry berries root weed mushroom", HERB],
  ["vein ore rock deposit crystal boulder", VEIN],
];

/** @type {[words: string, number][]} */
const COLOURS = [
  ["gold", GOLD],
  ["silver tin", 0xe8eef8],
  ["copper", 0xe8874a],
  ["iron ore", 0xc8704c],
  ["coal", 0x2e2a3c],
  ["crystal mithril", 0x6cc8ff],
];

/** @type {(words: string, seed: number) => Look} */
export function prop(words, seed) {
  const { height, paint } = matching(THINGS, words) ?? CRATE;
  const colour = matching(COLOURS, words) ?? tone(pick(DYES, roll(seed, 1)), 0.2);
  return { sprites: [], paint: (art, { bob }) => paint(art, colour, bob), height, size: 1 };
}

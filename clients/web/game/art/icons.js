// Small pictures of items, skills and buffs, each round the origin.

import { SkillShape } from "../../client/index.js";
import { Cache } from "./cache.js";
import { pick, roll, seedOf } from "./chance.js";
import { BONE, DYES, GOLD, HEALING, STEEL, tone, WOOD } from "./colour.js";
import { Pixels } from "./pixels.js";
import { elementOf, matching } from "./words.js";

/**
 * @import { Item, Skill } from "../../client/protocol.js"
 * @typedef {(art: Pixels, colour: number) => void} Emblem
 */

/** @satisfies {Record<string, Emblem>} */
const EMBLEMS = {
  coins(art) {
    for (const [x, y] of [
      [-3, 3],
      [3, 3],
      [0, 1],
      [-2, -1],
      [2, -2],
    ]) {
      art.oval(x, y + 1, 3.2, 2, tone(GOLD, -0.4));
      art.ball(x, y, 3.2, 1.8, GOLD);
    }
  },
  flask(art, colour) {
    art.rect(-2, -5, 4, 4, 0xcfe6f0);
    art.block(-2, -7, 4, 2, WOOD);
    art.ball(0, 2, 5, 4.6, colour);
    art.rect(-3, 0, 1, 2, 0xffffff);
  },
  sword(art, colour) {
    art.line(-2, 1, 4, -6, STEEL, 3);
    art.line(-2, 1, 5, -7, 0xffffff);
    art.line(-6, 5, -3, 2, WOOD, 2);
    art.line(-5, -1, 0, 4, colour, 2);
  },
  bow(art) {
    art.line(-5, -6, 5, 5, BONE);
    for (const [x, y, toX, toY] of [
      [-5, -6, 1, -6],
      [1, -6, 5, -2],
      [5, -2, 5, 5],
    ])
      art.line(x, y, toX, toY, WOOD, 2);
  },
  staff(art, colour) {
    art.line(-6, 6, 2, -2, WOOD, 2);
    art.ball(3, -3, 3.4, 3.4, tone(colour, 0.3));
  },
  armour(art, colour) {
    art.block(-7, -5, 14, 4, tone(colour, -0.1));
    art.block(-4, -5, 8, 11, colour);
    art.oval(0, -5, 2.2, 2, tone(colour, -0.6));
    art.rect(-4, 2, 8, 1, GOLD);
  },
  boot(art, colour) {
    art.block(-4, -6, 6, 9, colour);
    art.ball(1, 3.5, 5.5, 2.6, colour);
    art.rect(-5, -6, 8, 2, BONE);
  },
  crown(art) {
    art.polygon(GOLD, [-6, 4], [-7, -5], [-3, -1], [0, -7], [3, -1], [7, -5], [6, 4]);
    art.block(-6, 2, 12, 3, tone(GOLD, -0.15));
    art.rect(-1, -1, 2, 2, 0xe0344a);
  },
  bone(art) {
    art.line(-4, 3, 3, -4, BONE, 2);
    for (const [x, y] of [
      [-5, 3],
      [-3, 5],
      [3, -5],
      [5, -3],
    ])
      art.ball(x, y, 1.8, 1.8, BONE);
  },
  meat(art) {
    EMBLEMS.bone(art);
    art.ball(2, -2, 5, 4.8, 0xc0603e);
  },
  pelt(art) {
    for (const side of [-1, 1]) art.line(-5 * side, -5, 5 * side, 4, 0x6a748a, 3);
    art.ball(0, 0, 4.5, 6.5, 0x8792a8);
  },
  tail(art) {
    for (let x = -6; x < 6; x += 0.5) art.rect(x, Math.sin(x / 1.8) * 3 - x / 3, 1, x < 0 ? 3 : 2, 0xe59a9a);
  },
  gem(art, colour) {
    art.polygon(colour, [-6, -2], [-3, -5], [3, -5], [6, -2], [0, 6]);
    art.shade(-6, -5, 12, 3, 0.4);
    art.shade(1, -2, 6, 8, -0.25);
  },
  ore(art, colour) {
    art.polygon(0x8a8798, [-7, 3], [-4, -5], [2, -6], [7, -1], [5, 6], [-3, 6]);
    art.shade(1, -6, 7, 13, -0.25);
    for (const at of [-4, 0, 2]) art.block(at, at === 0 ? -4 : at / 2 + 1, 3, 3, colour);
  },
  leaf(art) {
    art.polygon(0x3f9a4e, [-5, 4], [-4, -3], [1, -6], [7, -7], [6, 0], [2, 4]);
    art.line(-6, 6, 3, -3, 0xa8e080);
  },
  key(art) {
    art.line(-1, -1, 5, 5, GOLD, 2);
    for (const along of [2, 5]) art.line(along, along, along - 2, along + 2, GOLD);
    art.ball(-3, -3, 3.8, 3.8, GOLD);
    art.oval(-3, -3, 1.4, 1.4, tone(GOLD, -0.7));
  },
  scroll(art, colour) {
    art.block(-4, -5, 9, 10, BONE);
    for (const y of [-7, 4]) art.block(-6, y, 12, 3, tone(BONE, -0.2));
    for (const y of [-2, 0]) art.rect(-2, y, 5, 1, tone(BONE, -0.55));
    art.ball(3, 3, 2, 2, colour);
  },
  arrow(art, colour) {
    art.line(-5, 5, 4, -4, BONE);
    art.polygon(colour, [7, -7], [0, -5], [5, 0]);
    art.polygon(0xd9604c, [-7, 3], [-3, 1], [-1, 3], [-3, 7]);
  },
  comet(art, colour) {
    art.polygon(tone(colour, -0.2), [7, -7], [-4, -2], [2, 4]);
    art.ball(-2, 2, 4.6, 4.6, colour);
    art.oval(-2, 2, 2.2, 2.2, 0xfff6d0);
  },
  burst(art, colour) {
    for (const [x, y] of [
      [6, 0],
      [0, 6],
      [4, 4],
      [4, -4],
    ])
      art.line(-x, -y, x, y, colour);
    art.ball(0.5, 0.5, 3, 3, tone(colour, 0.5));
  },
  whirl(art, colour) {
    for (let turn = 0; turn < 12; turn += 0.1) {
      art.dot(Math.cos(turn) * turn * 0.58, Math.sin(turn) * turn * 0.58, tone(colour, 0.6 - turn / 20));
    }
  },
  fan(art, colour) {
    art.polygon(tone(colour, -0.15), [-6, 6], [-2, -7], [3, -6], [6, -3], [7, 2]);
    art.polygon(tone(colour, 0.5), [-6, 6], [-2, -2], [2, 2]);
  },
  beam(art, colour) {
    art.line(-5, 5, 5, -5, colour, 4);
    art.line(-6, 6, 6, -6, 0xfff6d0);
  },
  cross(art, colour) {
    art.block(-6, -2, 12, 4, colour);
    art.block(-2, -6, 4, 12, colour);
  },
  heart(art, colour) {
    art.polygon(tone(colour, -0.1), [-6, 0], [6, 0], [0, 7]);
    for (const x of [-3, 3]) art.ball(x, -2, 3.6, 3.6, colour);
  },
  chevrons(art, colour) {
    for (const x of [-6, 0])
      art.polygon(tone(colour, x / 20), [x, -6], [x + 3, -6], [x + 7, 0], [x + 3, 6], [x, 6], [x + 4, 0]);
  },
};

/** @type {[string, Emblem][]} */
const ITEMS = [
  ["gold coin", EMBLEMS.coins],
  ["potion elixir flask", EMBLEMS.flask],
  ["ham meat food", EMBLEMS.meat],
  ["bow", EMBLEMS.bow],
  ["staff wand", EMBLEMS.staff],
  ["sword blade weapon", EMBLEMS.sword],
  ["boot feet", EMBLEMS.boot],
  ["crown head", EMBLEMS.crown],
  ["body armour armor", EMBLEMS.armour],
  ["pelt hide fur", EMBLEMS.pelt],
  ["key", EMBLEMS.key],
  ["scroll letter note map", EMBLEMS.scroll],
  ["ore nugget ingot stone", EMBLEMS.ore],
  ["herb leaf flower", EMBLEMS.leaf],
  ["tail", EMBLEMS.tail],
  ["bone", EMBLEMS.bone],
];

/** @type {[string, number][]} */
const MATERIALS = [
  ["health", 0xe0344a],
  ["mana", 0x3f7fe8],
  ["leather rusty wolfskin copper", 0xa8703e],
  ["chain iron steel", STEEL],
  ["king might", GOLD],
];

/** @type {Cache<string, Pixels>} */
const icons = new Cache(512);

/** @type {(key: string, paint: (art: Pixels) => void) => Pixels} */
const icon = (key, paint) =>
  icons.get(key, () => {
    const art = new Pixels({ left: -9, top: -9, width: 18, height: 18 });
    paint(art);
    return art.outline();
  });

/** @type {(key: string, item: Item | undefined) => Pixels} */
export function itemIcon(key, item) {
  const words = `${key} ${item?.name ?? ""} ${item?.slot ?? ""}`;
  return icon(`item ${words} ${item?.usable}`, (art) => {
    const emblem = matching(ITEMS, words) ?? (item?.usable ? EMBLEMS.flask : EMBLEMS.gem);
    emblem(art, matching(MATERIALS, words) ?? pick(DYES, roll(seedOf(key), 0)));
  });
}

/** @param {Skill} skill */
export const isMagic = (skill) => elementOf(skill) !== undefined && !matching([["arrow", true]], skill.name);

/** @param {Skill} skill */
export const skillIcon = (skill) =>
  icon(`skill ${skill.key} ${skill.name} ${skill.shape} ${skill.rangeCells} ${skill.forFriends}`, (art) => {
    const colour = elementOf(skill);
    if (skill.shape === SkillShape.DASH || matching([["sprint haste", true]], skill.key))
      EMBLEMS.chevrons(art, colour ?? GOLD);
    else if (skill.shape === SkillShape.SELF) EMBLEMS.heart(art, colour ?? GOLD);
    else if (skill.forFriends) EMBLEMS.cross(art, colour ?? HEALING);
    else if (skill.shape === SkillShape.CONE) EMBLEMS.fan(art, colour ?? STEEL);
    else if (skill.shape === SkillShape.LINE) EMBLEMS.beam(art, colour ?? STEEL);
    else if (skill.shape === SkillShape.STRIKE) EMBLEMS.sword(art, colour ?? GOLD);
    else if (skill.shape === SkillShape.ARROW) (isMagic(skill) ? EMBLEMS.comet : EMBLEMS.arrow)(art, colour ?? STEEL);
    else if (colour) (skill.rangeCells > 0 ? EMBLEMS.comet : EMBLEMS.burst)(art, colour);
    else EMBLEMS.whirl(art, STEEL);
  });

// What each archetype looks like. One that is not known by a word of its name gets a look of its own, by chance.

import { ArchetypeKind, SkillShape } from "../../client/index.js";
import { flier, quadruped, slime, spider, toad } from "./beasts.js";
import { Cache } from "./cache.js";
import { pick, roll, seedOf } from "./chance.js";
import { BONE, DYES, RAGE, STEEL, tone, WOOD } from "./colour.js";
import { person } from "./people.js";
import { Pixels } from "./pixels.js";
import { prop } from "./props.js";
import { hasTrade, townsperson } from "./townsfolk.js";
import { matching } from "./words.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Outfit } from "./people.js"
 *
 * @typedef {{stride: number, bob: number, swing: number, isBack: boolean}} Stance
 * @typedef {(art: Pixels, stance: Stance) => void} Painter
 * @typedef {{paint: Painter, height: number, size: number, sprites: Pixels[]}} Look
 * @typedef {{dye: number, weapon: Outfit["weapon"]}} Traits
 * @typedef {(traits: Traits) => {paint: Painter, height: number}} Species
 */

/** Stride, bob and swing. */
const POSTURES = [
  [0, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [1, 0, 0],
  [-1, 0, 0],
  [0, 0, -1],
  [1, 1, 1],
  [1, 0, 0.5],
];
/** The posture of each frame. */
const CLIPS = { idle: [0, 1], walk: [3, 2, 4, 2], attack: [5, 6, 7] };

const SKINS = [0xf6cfa8, 0xe8b48a, 0xc98e62, 0x96613f];
const HAIRS = [0x3a2a24, 0x7a4a26, 0xe0b552, 0xb8502e, 0xdcdce6];

/** @type {(height: number, paint: Painter) => ReturnType<Species>} */
const standing = (height, paint) => ({ height, paint });

/** @type {[words: string, Species][]} */
const SPECIES = [
  [
    "rat mouse vermin",
    () =>
      standing(
        11,
        quadruped({
          fur: 0x9a8c88,
          length: 5,
          girth: 3.2,
          legs: 1,
          snout: 3,
          eyes: 0xc02030,
          extras: ["whip", "round ears"],
        }),
      ),
  ],
  [
    "boar pig hog",
    () => standing(15, quadruped({ fur: 0x8a5c40, length: 7, girth: 5, legs: 2, snout: 3, extras: ["tusks", "mane"] })),
  ],
  [
    "wolf dog hound fox",
    () =>
      standing(
        17,
        quadruped({
          fur: 0x8792a8,
          length: 7,
          girth: 3.4,
          legs: 4,
          snout: 4,
          eyes: 0xffd54a,
          extras: ["brush", "mane"],
        }),
      ),
  ],
  ["toad frog", () => standing(14, toad(0x6f9e3c))],
  [
    "king lich lord",
    ({ weapon }) =>
      standing(
        24,
        person({ skin: BONE, cloth: 0x6a35a0, eyes: 0x6af0ff, hat: "crown", weapon, extras: ["ribs", "cape"] }),
      ),
  ],
  [
    "skeleton bones undead",
    ({ weapon }) =>
      standing(
        22,
        person({
          skin: BONE,
          cloth: 0x4c4660,
          coat: BONE,
          eyes: 0xff5a4a,
          weapon,
          extras: weapon === "bow" ? ["ribs", "cape"] : ["ribs", "shield"],
        }),
      ),
  ],
  [
    "ghoul zombie",
    () => standing(22, person({ skin: 0x8fae8a, cloth: 0x54485e, eyes: 0xffe23a, weapon: "claws", extras: ["ears"] })),
  ],
  [
    "bandit thief rogue pirate footpad",
    () =>
      standing(
        23,
        person({
          skin: SKINS[1],
          cloth: 0xb8352e,
          coat: 0x5c4636,
          hair: HAIRS[0],
          hat: "bandana",
          weapon: "axe",
          extras: ["mask"],
        }),
      ),
  ],
  [
    "goblin orc troll imp ogre",
    ({ dye, weapon }) =>
      standing(22, person({ skin: 0x7fb046, cloth: tone(dye, -0.3), eyes: 0xd0202a, weapon, extras: ["ears"] })),
  ],
  ["slime ooze jelly blob", ({ dye }) => standing(13, slime(tone(dye, 0.2)))],
  ["spider beetle crab scorpion ant", ({ dye }) => standing(13, spider(tone(dye, -0.25)))],
  ["bat bird crow wasp dragon", ({ dye }) => standing(20, flier(dye))],
  [
    "bear bull deer goat beast",
    ({ dye }) =>
      standing(
        18,
        quadruped({
          fur: tone(dye, -0.15),
          length: 7,
          girth: 4.6,
          legs: 3,
          snout: 3,
          eyes: 0xffd54a,
          extras: ["horns", "brush"],
        }),
      ),
  ],
];
/** Those that take any colour, and so can stand for anything. */
const STAND_INS = SPECIES.slice(-5).map(([, species]) => species);

/** @type {Cache<string, Look>} */
const looks = new Cache(256);

/**
 * @param {Content} content
 * @param {string} key Of an archetype.
 * @param {string} name A player's, which gives it its colours.
 * @returns {Look}
 */
export function lookOf(content, key, name = "") {
  const archetype = content.archetypes.get(key);
  const shoots = content.skills.get(archetype?.skills[0] ?? "")?.shape === SkillShape.ARROW;
  const facts = { kind: archetype?.kind, words: `${key} ${archetype?.name ?? ""}`, seed: seedOf(name || key), shoots };
  return looks.get(JSON.stringify(facts), () => chooseLook(facts));
}

/** @type {(facts: {kind?: number, words: string, seed: number, shoots: boolean}) => Look} */
function chooseLook({ kind, words, seed, shoots }) {
  const casts = matching([["mage wizard witch priest cleric sorcerer druid shaman", true]], words);
  /** @type {Traits} */
  const traits = { dye: pick(DYES, roll(seed, 1)), weapon: casts ? "staff" : shoots ? "bow" : "sword" };
  if (kind === ArchetypeKind.PLAYER) return hero(traits, words, seed);
  if (kind === ArchetypeKind.PROP) return prop(words, seed);
  const named = matching(SPECIES, words);
  if (kind === ArchetypeKind.NPC || (!named && hasTrade(words)))
    return townsperson(bodyOf(seed, traits.dye), words, seed);
  const species = named ?? pick(STAND_INS, roll(seed, 2));
  return { sprites: [], ...species(traits), size: matching([["king queen lord boss giant dragon", 2]], words) ?? 1 };
}

/** @type {(seed: number, cloth: number) => Omit<Outfit, "extras">} */
const bodyOf = (seed, cloth) => ({ skin: pick(SKINS, roll(seed, 2)), hair: pick(HAIRS, roll(seed, 3)), cloth });

/** @type {(traits: Traits, words: string, seed: number) => Look} */
function hero({ dye, weapon }, words, seed) {
  const body = { ...bodyOf(seed, dye), weapon };
  /** @type {Outfit} */
  let outfit = { ...body, coat: STEEL, hat: roll(seed, 4) < 0.6 ? "helmet" : undefined, extras: ["cape", "shield"] };
  if (weapon === "staff") outfit = { ...body, hat: "wizard", extras: ["robe"] };
  if (weapon === "bow") outfit = { ...body, coat: WOOD, hat: "hood", extras: ["cape"] };
  if (matching([["priest cleric healer", true]], words))
    outfit = { ...body, coat: BONE, hat: "hood", extras: ["robe"] };
  if (matching([["rogue thief assassin", true]], words))
    outfit = { ...body, coat: 0x3c3850, hat: "hood", extras: ["mask"] };
  return { sprites: [], paint: person(outfit), height: outfit.hat === "wizard" ? 28 : 25, size: 1 };
}

/**
 * @param {Look} look
 * @param {keyof typeof CLIPS} clip
 * @param {number} frame It wraps.
 */
export function spriteOf(
  look,
  clip,
  frame,
  { isLeft = false, isBack = false, isHurt = false, isEnraged = false } = {},
) {
  const posture = CLIPS[clip][frame % CLIPS[clip].length];
  const index = posture * 16 + +isEnraged * 8 + +isLeft * 4 + +isBack * 2 + +isHurt;
  if (!look.sprites[index]) {
    const [stride, bob, swing] = POSTURES[posture];
    const art = new Pixels({ left: -20, top: -32, width: 40, height: 34 });
    look.paint(art, { stride, bob, swing, isBack });
    if (isEnraged) art.tint(RAGE, 0.35);
    if (isHurt) art.tint(0xffffff, 0.7);
    look.sprites[index] = isLeft ? art.outline().mirror() : art.outline();
  }
  return look.sprites[index];
}

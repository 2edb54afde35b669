// A world's data says nothing of looks, so they are chosen by the words in its keys and names.

/**
 * What goes with the first row that has a word of the text, or its singular.
 * @template T
 * @param {[words: string, T][]} table
 * @param {string} text
 */
export function matching(table, text) {
  const words = text.toLowerCase().split(/[^a-z]+/);
  return table.find(([row]) => row.split(" ").some((word) => words.includes(word) || words.includes(`${word}s`)))?.[1];
}

/** @type {[string, number][]} */
const ELEMENTS = [
  ["fire fireball flame burn burning meteor might mighty enraged", 0xff8a30],
  ["frost ice chill chilled frozen mana", 0x6cc8ff],
  ["poison poisoned venom acid", 0x9be04a],
  ["heal mend cure wind fed", 0x6af0a0],
  ["spark bolt lightning arcane magic", 0xc9a0ff],
  ["grave shadow curse quake", 0xa060e0],
  ["swift sprint charge tumble guarded shield holy", 0xffdf70],
];

/**
 * The colour of a skill or a buff, unless it is a plain hit.
 * @param {{key: string, name: string}} thing
 */
export const elementOf = ({ key, name }) => matching(ELEMENTS, `${key} ${name}`);

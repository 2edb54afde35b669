// A world's texts in one language.

import { ArchetypeKind } from "./protocol.js";

/**
 * @import { Archetype, Details, Language, Manifest, Phrase, Texts } from "./protocol.js"
 * @typedef {{key: string, name?: string, details?: Details}} Entry An item, a skill, an archetype or the like.
 */

const PLACEHOLDER = /\{([\p{L}\p{N}_]+)\}/u;
/** @type {Record<number, string>} */
const ARCHETYPE_TABLES = {
  [ArchetypeKind.PLAYER]: "classes",
  [ArchetypeKind.MONSTER]: "monsters",
  [ArchetypeKind.NPC]: "npcs",
  [ArchetypeKind.PROP]: "props",
};

/**
 * The languages that serve a reader of `tag`, the best first: for "pt-BR", that and then "pt". If there is none, a
 * reader of "ko" gets "ko-KR".
 * @type {(languages: Language[], tag: string) => Language[]}
 */
export function languagesFor(languages, tag) {
  /** @type {(wide: string, narrow: string) => boolean} */
  const covers = (wide, narrow) => `${narrow}-`.toLowerCase().startsWith(`${wide}-`.toLowerCase());
  const wider = languages.filter(({ code }) => covers(code, tag)).sort((a, b) => b.code.length - a.code.length);
  return wider.length > 0 ? wider : languages.filter(({ code }) => covers(tag, code)).slice(0, 1);
}

export class Translation {
  /** @type {Map<Entry, {name: string, description: string}>} */
  #entries = new Map();
  /**
   * The phrases with no placeholder, and the names of entries.
   * @type {Map<string, string>}
   */
  #whole = new Map();
  /** @type {{parts: string[], translation: string}[]} */
  #patterns = [];

  /**
   * @param {Manifest} manifest
   * @param {Texts[]} texts The best first. Each fills the gaps of those before.
   */
  constructor(manifest, texts) {
    /** @type {Map<string, {name: string, description: string}>} */
    const given = new Map();
    for (const { table, key, name, description } of texts.flatMap(({ entries }) => entries)) {
      const better = given.get(`${table} ${key}`);
      given.set(`${table} ${key}`, { name: better?.name || name, description: better?.description || description });
    }
    for (const phrase of texts.flatMap(({ phrases }) => phrases)) this.#addPhrase(phrase);
    for (const [entry, address] of given.size > 0 ? addresses(manifest) : []) {
      const text = given.get(address);
      if (!text) continue;
      this.#entries.set(entry, text);
      if (entry.name) this.#addWhole(entry.name, text.name);
    }
    /** The name of the world. */
    this.world = given.get("world ")?.name || manifest.world;
  }

  /** @param {Entry} entry */
  nameOf(entry) {
    return this.#entries.get(entry)?.name || this.#whole.get(entry.name ?? "") || entry.name || entry.key;
  }

  /** @param {Entry} entry */
  descriptionOf(entry) {
    const original = entry.details?.description ?? "";
    return this.#entries.get(entry)?.description || this.#whole.get(original) || original;
  }

  /** @param {string} text */
  translate(text) {
    const whole = this.#whole.get(text);
    if (whole) return whole;
    for (const { parts, translation } of this.#patterns) {
      const values = valuesIn(text, parts);
      if (!values) continue;
      return translation.replace(new RegExp(PLACEHOLDER, "gu"), (written, name) => {
        const value = values.get(name) ?? written;
        return this.#whole.get(value) ?? value;
      });
    }
    return text;
  }

  /** @param {Phrase} phrase */
  #addPhrase({ original, translation }) {
    const parts = original.split(PLACEHOLDER);
    if (parts.length === 1) this.#addWhole(original, translation);
    else if (translation) this.#patterns.push({ parts, translation });
  }

  /** @type {(original: string, translation: string) => void} */
  #addWhole(original, translation) {
    if (original && translation && !this.#whole.has(original)) this.#whole.set(original, translation);
  }
}

/**
 * Each entry, with the table and key under which its texts are.
 * @type {(manifest: Manifest) => (readonly [Entry, string])[]}
 */
function addresses({ archetypes, items, skills, buffs, stats, factions, spaces }) {
  /** @param {Archetype} archetype */
  const addressOf = ({ kind, key, item, skills }) => {
    if (kind === ArchetypeKind.GROUND_ITEM) return `items ${item}`;
    return kind === ArchetypeKind.PROJECTILE ? `skills ${skills[0]}` : `${ARCHETYPE_TABLES[kind]} ${key}`;
  };
  const tables = Object.entries({ items, skills, buffs, stats, factions, spaces });
  return [
    ...tables.flatMap(([table, entries]) => entries.map((it) => /** @type {const} */ ([it, `${table} ${it.key}`]))),
    ...archetypes.map((it) => /** @type {const} */ ([it, addressOf(it)])),
  ];
}

/**
 * What each placeholder stands for, if the text fits. A regular expression could backtrack for long on a player's words.
 * @param {string} text
 * @param {string[]} parts Literal texts, with the name of a placeholder between each two.
 */
function valuesIn(text, parts) {
  const [first, last] = [parts[0], parts[parts.length - 1]];
  if (!text.startsWith(first) || !text.endsWith(last)) return undefined;
  /** @type {Map<string, string>} */
  const values = new Map();
  let start = first.length;
  for (let at = 1; at < parts.length; at += 2) {
    const end = at + 2 === parts.length ? text.length - last.length : text.indexOf(parts[at + 1], start);
    if (end < start) return undefined;
    values.set(parts[at], text.slice(start, end));
    start = end + parts[at + 1].length;
  }
  return values;
}

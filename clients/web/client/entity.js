// What a client knows of one entity.

import { readAttributes, readStack } from "./items.js";
import { CreatureState, PropertyKey } from "./protocol.js";
import { isSame } from "./same.js";
import { isPlainObject, readTable } from "./script.js";

/**
 * @import { Attributes, Stack } from "./items.js"
 * @import { Motion } from "./motion.js"
 * @import { Property } from "./protocol.js"
 * @import { Table } from "./script.js"
 * @typedef {bigint | string | boolean | number | Map<string, number> | Table | Attributes | Stack[]} Value
 */

/** @type {ReadonlyMap<string, number>} */
const NO_DEADLINES = new Map();
/** @type {Table} */
const NO_FIELDS = Object.freeze({});
/** @type {readonly Stack[]} */
const NO_STACKS = Object.freeze([]);

/** @type {(property: Property) => Value | undefined} */
const unwrap = (it) =>
  it.integer ??
  it.text ??
  it.flag ??
  it.number ??
  it.entity ??
  it.deadlines?.endsMs ??
  it.equipment?.stacks.map(readStack) ??
  (it.attributes && readAttributes(it.attributes)) ??
  (it.table && readTable(it.table.fields));

export class Entity {
  /**
   * By `PropertyKey`, or from 1000 up by the world's own.
   * @type {Map<number, Value>}
   */
  properties = new Map();

  /**
   * @param {bigint} id
   * @param {string} archetype The key of an archetype of the content.
   * @param {Motion} motion
   */
  constructor(id, archetype, motion) {
    this.id = id;
    this.archetype = archetype;
    this.motion = motion;
  }

  /**
   * Exactly where the server has it. To draw it, use `Client.poseOf`.
   * @param {number} timeMs
   */
  positionAt(timeMs) {
    return this.motion.positionAt(timeMs);
  }

  /** A player's; empty for others. */
  get name() {
    return this.text(PropertyKey.NAME);
  }

  get isDead() {
    return this.number(PropertyKey.STATE) === CreatureState.DEAD;
  }

  /** Whether only some have it in view, such as its party. */
  get isHidden() {
    return this.properties.get(PropertyKey.HIDDEN) === true;
  }

  /** The id of the entity whose pet it is, or 0n. */
  get owner() {
    return this.integer(PropertyKey.OWNER);
  }

  /** The public properties that the world's scripts have given it. A change brings another object. */
  get scripted() {
    return this.table(PropertyKey.SCRIPTED);
  }

  /** As `scripted`, for those that only an entity's own player is told. */
  get ownScripted() {
    return this.table(PropertyKey.OWN_SCRIPTED);
  }

  /** A ground item's, if it has any. */
  get attributes() {
    const value = this.properties.get(PropertyKey.ATTRIBUTES);
    return isPlainObject(value) && value.bonus instanceof Map ? /** @type {Attributes} */ (value) : undefined;
  }

  /**
   * What a player wears. A change brings another array.
   * @returns {readonly Stack[]}
   */
  get equipment() {
    const value = this.properties.get(PropertyKey.EQUIPMENT);
    return Array.isArray(value) ? value : NO_STACKS;
  }

  /** The labels of the named channels in which the player may speak, sorted. Only its own entity has any. */
  get channels() {
    return Object.keys(this.table(PropertyKey.CHANNELS)).sort();
  }

  /**
   * One of the manifest's `stats`, with all bonuses. Only the player's own entity has any.
   * @param {string} key
   */
  stat(key) {
    return this.#numberIn(PropertyKey.STATS, key) ?? 0;
  }

  /**
   * 0 if it does not have the buff.
   * @param {string} buff
   */
  stacks(buff) {
    return this.deadlines(PropertyKey.BUFFS).has(buff) ? (this.#numberIn(PropertyKey.BUFF_STACKS, buff) ?? 1) : 0;
  }

  /**
   * An amount, or 0.
   * @param {number} key
   */
  number(key) {
    const value = this.properties.get(key);
    return typeof value === "bigint" || typeof value === "number" ? Number(value) : 0;
  }

  /**
   * An id or another integer that must be exact, or 0n.
   * @param {number} key
   */
  integer(key) {
    const value = this.properties.get(key);
    return typeof value === "bigint" ? value : 0n;
  }

  /** @param {number} key */
  text(key) {
    const value = this.properties.get(key);
    return typeof value === "string" ? value : "";
  }

  /**
   * When each buff or cooldown ends.
   * @param {number} key
   * @returns {ReadonlyMap<string, number>}
   */
  deadlines(key) {
    const value = this.properties.get(key);
    return value instanceof Map ? value : NO_DEADLINES;
  }

  /**
   * @param {number} key
   * @returns {Table}
   */
  table(key) {
    const value = this.properties.get(key);
    return isPlainObject(value) ? value : NO_FIELDS;
  }

  /**
   * @param {number} key
   * @param {string} name
   */
  #numberIn(key, name) {
    const value = this.table(key)[name];
    return typeof value === "number" ? value : undefined;
  }
}

/**
 * Returns whether anything changed.
 * @param {Entity} entity
 * @param {Property[]} changes
 */
export function mergeProperties({ properties }, changes) {
  let changed = false;
  for (const change of changes) {
    const value = unwrap(change);
    if (isSame(properties.get(change.key), value)) continue;
    changed = true;
    if (value === undefined) properties.delete(change.key);
    else properties.set(change.key, value);
  }
  return changed;
}

/**
 * Returns whether anything changed.
 * @param {Entity} entity
 * @param {Property[]} all
 */
export function replaceProperties(entity, all) {
  const removed = [...entity.properties.keys()].filter((key) => !all.some((property) => property.key === key));
  return mergeProperties(entity, [...removed.map((key) => ({ key })), ...all]);
}

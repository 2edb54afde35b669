// The values of a world's scripts, as plain JavaScript.

/**
 * @import { Custom, ScriptValue } from "./protocol.js"
 *
 * @typedef {Readonly<Record<string, unknown>>} Table Of booleans, numbers, strings, arrays and more tables, as from
 *   `JSON.parse`. Its shape is up to the world, so check it.
 * @typedef {{name: string, fields: Table}} ScriptEvent
 */

/** Within what a server decodes. It also ends a value that contains itself. */
const DEPTH_MAX = 16;

/**
 * Each key becomes an own property, `__proto__` too.
 * @param {Map<string, ScriptValue>} fields
 * @returns {Table}
 */
export const readTable = (fields) => Object.fromEntries(Array.from(fields, ([key, value]) => [key, readValue(value)]));

/** @type {(custom: Custom) => ScriptEvent} */
export const readEvent = ({ name, fields }) => ({ name, fields: readTable(fields) });

/** @type {(value: ScriptValue) => unknown} */
export const readValue = ({ flag, number, text, list, table }) =>
  flag ?? number ?? text ?? list?.items.map(readValue) ?? (table && readTable(table.fields));

/**
 * A field that is undefined is left out.
 * @param {unknown} table
 * @param {string} path Names it in an error.
 * @returns {Map<string, ScriptValue>}
 */
export function writeTable(table, path, depth = 0) {
  if (!isPlainObject(table)) throw new TypeError(`${path} is not a plain object`);
  const given = Object.entries(table).filter(([, value]) => value !== undefined);
  return new Map(given.map(([key, value]) => [key, writeValue(value, `${path}.${key}`, depth + 1)]));
}

/** @type {(value: unknown, path: string, depth: number) => ScriptValue} */
function writeValue(value, path, depth) {
  if (depth > DEPTH_MAX) throw new RangeError(`${path} is nested more than ${DEPTH_MAX} deep`);
  if (typeof value === "boolean") return { flag: value };
  if (typeof value === "string" || typeof value === "bigint") return { text: String(value) };
  if (typeof value === "number" && Number.isFinite(value)) return { number: value };
  if (isPlainObject(value)) return { table: { fields: writeTable(value, path, depth) } };
  if (Array.isArray(value)) {
    return { list: { items: Array.from(value, (item, at) => writeValue(item, `${path}[${at}]`, depth + 1)) } };
  }
  throw new TypeError(`${path} is not a boolean, a finite number, a string, an id, an array or a plain object`);
}

/** @type {(value: unknown) => value is Table} */
export const isPlainObject = (value) =>
  typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

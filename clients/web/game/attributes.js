// What the game understands of one item's own attributes. Its data is up to the world, and may have any shape.

import { isPlainObject } from "../client/script.js";

/**
 * @import { Attributes, Table } from "../client/index.js"
 * @typedef {Omit<Attributes, "revision">} Own
 * @typedef {{item: string, count: bigint, attributes?: Own}} Goods A stack, wherever it is.
 */

/** A name is drawn on one line. */
const NAME_LETTERS_MAX = 40;

/** @type {(attributes: Own | undefined) => Table} */
const fieldsOf = (attributes) => (isPlainObject(attributes?.data) ? attributes.data : {});

/** @type {(name: unknown) => name is string} */
const isName = (name) => typeof name === "string" && name.trim() !== "";

/** @type {(text: string, lettersMax: number) => string} */
export function shorten(text, lettersMax) {
  const letters = [...text];
  return letters.length > lettersMax ? `${letters.slice(0, lettersMax).join("")}…` : text;
}

/**
 * Whether it is like any other of its kind.
 * @param {{attributes?: Own}} goods
 */
export const isPlain = ({ attributes }) =>
  !attributes || (attributes.data === undefined && attributes.bonus.size === 0 && !attributes.bound);

/**
 * Such as "+3", or else empty.
 * @param {Own | undefined} attributes
 */
export function plusOf(attributes) {
  const { plus } = fieldsOf(attributes);
  return typeof plus === "number" && plus !== 0 ? `${plus > 0 ? "+" : ""}${plus}` : "";
}

/** @type {(kindName: string, attributes: Own | undefined) => string} */
export function ownName(kindName, attributes) {
  const { name } = fieldsOf(attributes);
  return `${isName(name) ? shorten(name, NAME_LETTERS_MAX) : kindName} ${plusOf(attributes)}`.trim();
}

/**
 * The simple fields that are not in its name: `crafted_by = "Ada"` gives "Crafted by: Ada".
 * @param {Own | undefined} attributes
 */
export function dataLines(attributes) {
  const fields = Object.entries(fieldsOf(attributes)).sort(([a], [b]) => a.localeCompare(b));
  return fields.flatMap(([key, value]) => {
    const isInName = (key === "name" && typeof value === "string") || (key === "plus" && typeof value === "number");
    if (isInName || value === false || typeof value === "object") return [];
    const label = key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
    return value === true ? label : `${label}: ${value}`;
  });
}

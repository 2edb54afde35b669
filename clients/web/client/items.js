// Items as an application sees them: as on the wire, but a script's data is plain JavaScript.

import { readValue } from "./script.js";

/**
 * @import * as wire from "./protocol.js"
 *
 * @typedef {object} Attributes What one item has beside its kind.
 * @property {unknown} [data] From the world's scripts, as from `JSON.parse`. Its shape is up to the world.
 * @property {Map<string, bigint>} bonus By stat. It is added to the `bonus` of the item's kind, and has the same units.
 * @property {boolean} bound It cannot be dropped or traded.
 * @property {bigint} revision Rises with each update of the item.
 *
 * @typedef {Omit<wire.Stack, "attributes"> & {attributes?: Attributes}} Stack
 * @typedef {Omit<wire.Offer, "stacks"> & {stacks: Stack[]}} Offer
 * @typedef {Omit<wire.Inventory, "stacks" | "offer" | "offersReceived"> &
 *   {stacks: Stack[], offer?: Offer, offersReceived: Offer[]}} Inventory
 */

/** @type {(attributes: wire.Attributes) => Attributes} */
export const readAttributes = (attributes) => ({ ...attributes, data: attributes.data && readValue(attributes.data) });

/** @type {(stack: wire.Stack) => Stack} */
export const readStack = (stack) => ({ ...stack, attributes: stack.attributes && readAttributes(stack.attributes) });

/** @type {(offer: wire.Offer) => Offer} */
const readOffer = (offer) => ({ ...offer, stacks: offer.stacks.map(readStack) });

/** @type {(inventory: wire.Inventory) => Inventory} */
export const readInventory = (inventory) => ({
  ...inventory,
  offer: inventory.offer && readOffer(inventory.offer),
  stacks: inventory.stacks.map(readStack),
  offersReceived: inventory.offersReceived.map(readOffer),
});

// Tessera's client for browsers, and for any runtime that has WebSocket.

export { Client, newOperation } from "./client.js";
export { Content } from "./content.js";
export { Entity } from "./entity.js";
export { ClientError, Disconnected, nameOf, Refused, Rejected } from "./errors.js";
export { areaHolds, CELL, cellOf, centreOf, clamp, doorHolds, facingToward, rangeCells } from "./geometry.js";
export { Grid } from "./grid.js";
export { Motion } from "./motion.js";
export {
  ArchetypeKind,
  ChatChannel,
  CreatureState,
  DisconnectReason,
  LeaveReason,
  Movement,
  PropertyKey,
  Refusal,
  ResultCode,
  SkillShape,
} from "./protocol.js";

/**
 * @typedef {import("./creatures.js").Standing} Standing
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {import("./items.js").Attributes} Attributes
 * @typedef {import("./items.js").Inventory} Inventory
 * @typedef {import("./items.js").Offer} Offer
 * @typedef {import("./items.js").Stack} Stack
 * @typedef {import("./script.js").ScriptEvent} ScriptEvent
 * @typedef {import("./script.js").Table} Table
 * @typedef {import("./track.js").Pose} Pose
 */

// What floats over heads: health, names and speech. It is drawn in device pixels, to be sharp.

import { ArchetypeKind, clamp, PropertyKey } from "../../client/index.js";
import { TILE } from "../art/pixels.js";
import { isPlain } from "../attributes.js";
import { guildTagOf } from "../scripted.js";
import { bubble, caption } from "./lettering.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { Actor } from "./actor.js"
 * @import { Camera } from "./camera.js"
 */

/** In a crowd only the nearest are named, or the names would hide it. */
const NAMES_MAX = 16;
const LOOT_NAMED_CELLS = 3;
/** As in base.css. */
const UNIQUE_COLOUR = "#c9a6ff";
/** @type {Record<number, string>} */
const NAME_COLOURS = {
  [ArchetypeKind.PLAYER]: "#ffffff",
  [ArchetypeKind.NPC]: "#8fe3ff",
  [ArchetypeKind.GROUND_ITEM]: "#f2c14e",
};

/**
 * @param {Camera} camera
 * @param {Actor[]} actors
 * @param {{player: Actor, noticed: (Actor | undefined)[], companions: Actor[], nowMs: number}} focus
 */
export function drawLabels(camera, actors, { player, noticed, companions, nowMs }) {
  /** @param {Actor} actor */
  const cellsAway = ({ x, y }) => Math.max(Math.abs(x - player.x), Math.abs(y - player.y)) / TILE;
  /** @param {Actor} actor */
  const wantsName = (actor) =>
    actor.kind === ArchetypeKind.PLAYER ||
    actor.isEnraged ||
    actor.title !== "" ||
    (actor.kind === ArchetypeKind.GROUND_ITEM && cellsAway(actor) <= LOOT_NAMED_CELLS);
  const nearest = actors.filter(wantsName).sort((a, b) => cellsAway(a) - cellsAway(b));
  const npcs = actors.filter(({ kind }) => kind === ArchetypeKind.NPC);
  const named = new Set([player, ...noticed, ...companions, ...npcs, ...nearest.slice(0, NAMES_MAX)]);
  /** @type {Map<Actor | undefined, Point>} */
  const tops = new Map();
  for (const actor of actors) {
    if (actor.leftMs !== undefined) continue;
    const { x, y } = camera.toDevice({ x: actor.x, y: actor.y - actor.height - 1 });
    tops.set(actor, { x, y: y - drawBars(camera, actor, { x, y, isNoticed: noticed.includes(actor), nowMs }) });
  }
  /** @type {(Point & {width: number})[]} */
  const taken = [];
  for (const actor of named) {
    const top = tops.get(actor);
    if (!actor || !top) continue;
    const colour = actor === player ? "#ffe9a8" : companions.includes(actor) ? "#9cf0a8" : colourOf(actor);
    const name = caption(nameOf(actor), colour, 12 * camera.density);
    const overlaps = taken.some(
      ({ x, y, width }) => 2 * Math.abs(x - top.x) < width + name.width && Math.abs(y - top.y) < name.height * 0.7,
    );
    if (overlaps) continue;
    taken.push({ ...top, width: name.width });
    if (actor.title)
      top.y -= drawAbove(camera, caption(actor.title, "#f0dcb0", 10 * camera.density), top) - 3 * camera.density;
    top.y -= drawAbove(camera, name, top);
  }
  for (const [actor, top] of tops) {
    if (actor?.speech && actor.speech.untilMs > nowMs)
      drawAbove(camera, bubble(actor.speech.text, 14 * camera.density), top);
  }
}

/** @param {Actor} actor */
const colourOf = ({ kind, isEnraged, entity }) =>
  isPlain(entity) ? (NAME_COLOURS[kind] ?? (isEnraged ? "#ff6a5a" : "#ffc2b0")) : UNIQUE_COLOUR;

/** @param {Actor} actor */
function nameOf({ name, entity }) {
  const [count, tag] = [entity.number(PropertyKey.COUNT), guildTagOf(entity)];
  if (tag) return `${name} [${tag}]`;
  if (entity.attributes?.bound) return `${name} (binds)`;
  return count > 1 ? `${name} ×${count}` : name;
}

/**
 * Gives the height taken.
 * @type {(camera: Camera, picture: ImageBitmap, at: Point) => number}
 */
function drawAbove({ context }, picture, { x, y }) {
  context.drawImage(picture, x - (picture.width >> 1), y - picture.height);
  return picture.height;
}

/**
 * Gives the height taken.
 * @type {(camera: Camera, actor: Actor, at: {x: number, y: number, isNoticed: boolean, nowMs: number}) => number}
 */
function drawBars({ context, density }, { entity, kind, cast }, { x, y, isNoticed, nowMs }) {
  const [health, healthMax] = [entity.number(PropertyKey.HEALTH), entity.number(PropertyKey.HEALTH_MAX)];
  const unit = Math.round(density);
  let taken = 0;
  /** @type {(share: number, colour: string) => void} */
  const drawBar = (share, colour) => {
    taken += 7 * unit;
    context.fillStyle = "#1d1630";
    context.fillRect(x - 21 * unit, y - taken, 42 * unit, 6 * unit);
    context.fillStyle = colour;
    context.fillRect(x - 20 * unit, y - taken + unit, Math.ceil(clamp(share, 0, 1) * 40) * unit, 4 * unit);
  };
  if (cast && nowMs < cast.endMs) drawBar((nowMs - cast.startMs) / (cast.endMs - cast.startMs), "#ffdf70");
  if (kind !== ArchetypeKind.NPC && health > 0 && (health < healthMax || isNoticed)) {
    drawBar(health / healthMax, kind === ArchetypeKind.PLAYER ? "#6fd66a" : "#ee5a4c");
  }
  return taken;
}

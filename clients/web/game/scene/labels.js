// What floats over heads: health, names and speech. It is drawn in device pixels, to be sharp.

import { ArchetypeKind, clamp, PropertyKey } from "../../client/index.js";
import { TILE } from "../art/pixels.js";
import { isPlain } from "../attributes.js";
import { guildTagOf } from "../scripted.js";
import { bubble, caption } from "./lettering.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { View } from "../../client/view.js"
 * @import { Actor } from "./actor.js"
 * @import { Camera } from "./camera.js"
 */

/** In a crowd only the nearest are named, or the names would hide it. */
const NAMES_MAX = 16;
const THINGS_NAMED_CELLS = 3;
/** As in base.css. */
const UNIQUE_COLOUR = "#c9a6ff";
/** @type {Record<number, string>} */
const NAME_COLOURS = {
  [ArchetypeKind.NPC]: "#8fe3ff",
  [ArchetypeKind.GROUND_ITEM]: "#f2c14e",
  [ArchetypeKind.PROP]: "#e0d2b0",
};
const STANDING_COLOURS = { friend: "#c4f0ff", neutral: "#ffe08a", enemy: "#ff8a7a" };
const HEALTH_COLOURS = { friend: "#6fd66a", neutral: "#f2c14e", enemy: "#ee5a4c" };

/**
 * @param {Camera} camera
 * @param {Actor[]} actors
 * @param {{view: View, player: Actor, noticed: (Actor | undefined)[], companions: Actor[], nowMs: number}} focus
 */
export function drawLabels(camera, actors, { view, player, noticed, companions, nowMs }) {
  /** @param {Actor} actor */
  const cellsAway = ({ x, y }) => Math.max(Math.abs(x - player.x), Math.abs(y - player.y)) / TILE;
  /** @param {Actor} actor */
  const wantsName = (actor) =>
    actor.kind === ArchetypeKind.PLAYER ||
    actor.isEnraged ||
    actor.title !== "" ||
    actor.entity.owner !== 0n ||
    ((actor.kind === ArchetypeKind.GROUND_ITEM || actor.kind === ArchetypeKind.PROP) &&
      cellsAway(actor) <= THINGS_NAMED_CELLS);
  const nearest = actors.filter(wantsName).sort((a, b) => cellsAway(a) - cellsAway(b));
  const npcs = actors.filter(({ kind }) => kind === ArchetypeKind.NPC);
  const named = new Set([player, ...noticed, ...companions, ...npcs, ...nearest.slice(0, NAMES_MAX)]);
  /** @type {Map<Actor | undefined, Point>} */
  const tops = new Map();
  for (const actor of actors) {
    if (actor.leftMs !== undefined) continue;
    const { x, y } = camera.toDevice({ x: actor.x, y: actor.y - actor.height - 1 });
    tops.set(actor, { x, y: y - drawBars(camera, actor, { view, x, y, isNoticed: noticed.includes(actor), nowMs }) });
  }
  /** @type {(Point & {width: number})[]} */
  const taken = [];
  for (const actor of named) {
    const top = tops.get(actor);
    if (!actor || !top) continue;
    const colour = actor === player ? "#ffffff" : companions.includes(actor) ? "#9cf0a8" : colourOf(view, actor);
    const name = caption(nameOf(actor), colour, 12 * camera.density);
    const overlaps = taken.some(
      ({ x, y, width }) => 2 * Math.abs(x - top.x) < width + name.width && Math.abs(y - top.y) < name.height * 0.7,
    );
    if (overlaps) continue;
    taken.push({ ...top, width: name.width });
    const title = actor.title || ownerOf(view, actor);
    if (title) top.y -= drawAbove(camera, caption(title, "#f0dcb0", 10 * camera.density), top) - 3 * camera.density;
    top.y -= drawAbove(camera, name, top);
  }
  for (const [actor, top] of tops) {
    if (actor?.speech && actor.speech.untilMs > nowMs)
      drawAbove(camera, bubble(actor.speech.text, 14 * camera.density), top);
  }
}

/** @type {(view: View, actor: Actor) => string} */
const colourOf = (view, { kind, entity }) =>
  isPlain(entity) ? (NAME_COLOURS[kind] ?? STANDING_COLOURS[view.standing(entity)]) : UNIQUE_COLOUR;

/**
 * Whose pet it is, if that one is in view.
 * @type {(view: View, actor: Actor) => string}
 */
function ownerOf({ entities, content }, { entity }) {
  const owner = entities.get(entity.owner);
  const archetype = owner && content?.archetypes.get(owner.archetype);
  return archetype ? `${owner.name || content?.nameOf(archetype)}'s pet` : "";
}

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
 * @type {(camera: Camera, actor: Actor, at: {view: View, x: number, y: number, isNoticed: boolean, nowMs: number}) => number}
 */
function drawBars({ context, density }, { entity, kind, cast }, { view, x, y, isNoticed, nowMs }) {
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
  if (kind !== ArchetypeKind.NPC && kind !== ArchetypeKind.PROP && health > 0 && (health < healthMax || isNoticed)) {
    drawBar(health / healthMax, HEALTH_COLOURS[view.standing(entity)]);
  }
  return taken;
}

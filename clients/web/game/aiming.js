// Whom a skill may go to, and where it points if it goes to nobody.

import { ArchetypeKind, CELL, PropertyKey, SkillShape } from "../client/index.js";

/**
 * @import { Point, Pose } from "../client/index.js"
 * @import { Skill } from "../client/protocol.js"
 * @import { View } from "../client/view.js"
 * @import { Actor } from "./scene/actor.js"
 */

/** @param {Skill} skill */
export const isAttack = ({ forFriends, shape }) =>
  !forFriends && shape !== SkillShape.SELF && shape !== SkillShape.DASH;

/**
 * Its direction matters more than any one target.
 * @param {Skill} skill
 */
export const isSweeping = ({ shape }) => shape === SkillShape.CONE || shape === SkillShape.LINE;

/** @type {(view: View, actor: Actor) => boolean} */
export function mayAttack(view, { kind, entity }) {
  const party = entity.integer(PropertyKey.PARTY);
  const isOwn = (entity.owner || entity.id) === view.you;
  const isFellow = party !== 0n && !isOwn && party === view.player?.integer(PropertyKey.PARTY);
  if (isFellow && view.space?.pvp && view.space.friendlyFire) return true;
  const isWild = kind === ArchetypeKind.MONSTER && !entity.integer(PropertyKey.OWNER_CHARACTER);
  return isWild ? view.standing(entity) !== "friend" : view.standing(entity) === "enemy";
}

/**
 * A point on the map and within the skill's range: toward the pointer, or else straight ahead.
 * @type {(view: View, skill: Skill, here: Pose, pointer: Point | undefined) => Point}
 */
export function pointFor({ grid }, skill, here, pointer) {
  const radians = pointer ? Math.atan2(pointer.y - here.y, pointer.x - here.x) : (here.facing * Math.PI) / 180;
  // The server has the player a little elsewhere, so a near point would give a wrong direction.
  const wanted = pointer && !isSweeping(skill) ? Math.hypot(pointer.x - here.x, pointer.y - here.y) : Infinity;
  const [dx, dy] = [Math.cos(radians), Math.sin(radians)];
  const edges = [toEdge(here.x, dx, grid?.width ?? Infinity), toEdge(here.y, dy, grid?.height ?? Infinity)];
  const far = Math.min(wanted, (skill.rangeCells - 0.5) * CELL, ...edges);
  return { x: here.x + dx * far, y: here.y + dy * far };
}

/**
 * How many steps it is to the edge of the map, on one axis.
 * @type {(from: number, step: number, cells: number) => number}
 */
const toEdge = (from, step, cells) => (step === 0 ? Infinity : ((step > 0 ? cells * CELL - 1 : 1) - from) / step);

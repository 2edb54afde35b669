// Turns the events of a fight into animation.

import { SkillShape } from "../../client/index.js";
import { GOLD, HEALING, RAGE } from "../art/colour.js";
import { TILE } from "../art/pixels.js";
import { elementOf } from "../art/words.js";
import { toArt } from "./camera.js";
import { aura, blast, floatingText, slash, sparks, stream, sweep, warning } from "./effects.js";

/**
 * @import { Cast, Event, Hit } from "../../client/protocol.js"
 * @import { Actor } from "./actor.js"
 * @import { Stage } from "./stage.js"
 */

const WHITE = 0xffffff;

/** @param {Actor} actor */
const headOf = ({ x, y, height }) => ({ x, y: y - height });
/** @param {Actor} actor */
const chestOf = ({ x, y, height }) => ({ x, y: y - height * 0.4 });

/** @type {(stage: Stage, actor: Actor, event: Event, nowMs: number) => void} */
export function showCombat(stage, actor, { cast, hit, heal, death, levelUp }, nowMs) {
  const { effects } = stage;
  if (cast) showCast(stage, actor, cast, nowMs);
  if (hit) showHit(stage, actor, hit, nowMs);
  if (heal) effects.add(nowMs, floatingText(headOf(actor), `+${heal.health}`, "#7cf0a0", 17));
  if (heal) effects.add(nowMs, aura(actor, HEALING, 20));
  if (death) {
    actor.diedMs = nowMs;
    effects.add(nowMs, sparks(chestOf(actor), 0xd8d0e0, 16, 14));
  }
  if (levelUp) {
    effects.add(nowMs, aura(actor, GOLD, 60));
    effects.add(nowMs + 300, floatingText(headOf(actor), `Level ${levelUp.level}!`, "#ffdf70", 22));
  }
}

/** @type {(stage: Stage, actor: Actor, nowMs: number) => void} */
export function showRage({ effects }, actor, nowMs) {
  effects.add(
    nowMs,
    blast(chestOf(actor), 3 * TILE, RAGE, () => true),
  );
  effects.add(nowMs, floatingText(headOf(actor), "Enraged!", "#ff6a5a", 24));
}

/** @type {(stage: Stage, actor: Actor, cast: Cast, nowMs: number) => void} */
function showCast({ effects, actors, content }, actor, { skill: key, target, position }, nowMs) {
  const skill = content.skills.get(key);
  if (!skill) return;
  const [aimed, endMs] = [actors.get(target), nowMs + skill.castMs];
  const [aim, colour] = [aimed?.pose ?? position, elementOf(skill) ?? (skill.forFriends ? HEALING : undefined)];
  const cast = { startMs: nowMs, endMs, aim, isBroken: false };
  actor.cast = cast;
  const isOn = () => !cast.isBroken;
  const radians = aim ? Math.atan2(aim.y - actor.pose.y, aim.x - actor.pose.x) : (actor.pose.facing * Math.PI) / 180;
  if (skill.shape === SkillShape.STRIKE && skill.forFriends) {
    if (aimed && aimed !== actor) effects.add(Math.max(nowMs, endMs - 250), stream(actor, aimed, colour ?? HEALING));
    else effects.add(endMs, aura(actor, colour ?? HEALING, 30));
  } else if (skill.shape === SkillShape.STRIKE && aim) {
    effects.add(endMs, slash(chestOf(actor), radians, colour ?? WHITE));
  } else if (skill.shape === SkillShape.CONE || skill.shape === SkillShape.LINE) {
    const degrees = skill.shape === SkillShape.CONE ? skill.degrees : 0;
    const reach = { length: (skill.rangeCells + 0.5) * TILE, width: skill.widthCells * TILE, degrees };
    effects.add(nowMs, sweep(toArt(actor.pose), radians, reach, colour ?? WHITE, skill.castMs, isOn));
  } else if (skill.shape === SkillShape.AREA) {
    const [centre, radius] = [toArt(aim && skill.rangeCells > 0 ? aim : actor.pose), (skill.radiusCells + 0.5) * TILE];
    effects.add(nowMs, warning(centre, radius, colour ?? WHITE, skill.castMs, isOn));
    effects.add(endMs, blast(centre, radius, colour ?? 0xdfe8ff, isOn));
  } else if (skill.shape === SkillShape.SELF) {
    effects.add(endMs, aura(actor, colour ?? GOLD, 30));
  } else if (skill.shape === SkillShape.DASH) {
    effects.add(endMs, sparks({ x: actor.x, y: actor.y }, 0xe8dcc0, 14, 14));
  }
}

/** @type {(stage: Stage, actor: Actor, hit: Hit, nowMs: number) => void} */
function showHit({ effects, content, view }, actor, { source, cause, damage, missed, label }, nowMs) {
  if (missed) return effects.add(nowMs, floatingText(headOf(actor), "miss", "#cfd6e6", 15));
  if (damage === 0n) return effects.add(nowMs, floatingText(headOf(actor), "0", "#cfd6e6", 13));
  const [isTaken, isDealt] = [actor.entity.id === view.you, source === view.you];
  const thing = content.skills.get(cause) ?? content.buffs.get(cause);
  actor.hurtMs = nowMs;
  effects.add(nowMs, sparks(chestOf(actor), (thing && elementOf(thing)) ?? 0xffc860, 12, 7));
  const colour = isTaken ? "#ff6a5a" : isDealt ? "#ffe066" : "#ffffff";
  const text = label ? `${damage} ${content.translate(label)}` : String(damage);
  effects.add(nowMs, floatingText(headOf(actor), text, colour, isTaken || isDealt ? 22 : 15));
}

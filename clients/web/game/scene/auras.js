// What is drawn around a creature for as long as it has a buff, or is enraged.

import { PropertyKey } from "../../client/index.js";
import { css, GOLD, RAGE, STEEL } from "../art/colour.js";
import { elementOf } from "../art/words.js";
import { strokeRing } from "./effects.js";
import { glow } from "./glow.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Actor } from "./actor.js"
 */

/** @type {(context: CanvasRenderingContext2D, actor: Actor, nowMs: number) => void} */
export function drawRage(context, actor, nowMs) {
  const [{ x, y, height, size }, alpha, spread] = [actor, context.globalAlpha, (nowMs / 900) % 1];
  glow(context, { x, y: y - height / 2 }, height, RAGE, 0.6 + Math.sin(nowMs / 160) * 0.2);
  for (const out of [spread, (spread + 0.5) % 1]) {
    context.globalAlpha = alpha * (1 - out);
    strokeRing(context, actor, (7 + out * 11) * size, RAGE, 2.5);
  }
  context.globalAlpha = alpha;
}

/** @type {(context: CanvasRenderingContext2D, content: Content, actor: Actor, nowMs: number) => void} */
export function drawBuffs(context, content, actor, nowMs) {
  for (const key of actor.entity.deadlines(PropertyKey.BUFFS).keys()) {
    const buff = content.buffs.get(key);
    const colour = elementOf(buff ?? { key, name: "" });
    if (buff?.prevents.includes("cast")) drawStars(context, actor, colour ?? GOLD, nowMs);
    else if (buff?.prevents.includes("move")) drawFetters(context, actor, colour ?? STEEL);
    else drawMotes(context, actor, colour ?? 0xffffff, 4, nowMs / 1100 + key.length / 7);
  }
  if (actor.isEnraged) drawMotes(context, actor, 0xffa040, 14, nowMs / 700);
}

/** @type {(context: CanvasRenderingContext2D, actor: Actor, colour: number, count: number, rounds: number) => void} */
function drawMotes(context, { x, y, height, size }, colour, count, rounds) {
  context.fillStyle = css(colour);
  for (let mote = 0; mote < count; mote++) {
    const risen = (rounds + mote / count) % 1;
    context.fillRect(x + Math.sin(mote * 2.4 + risen * 5) * 8 * size, y - risen * height, 1.5, 1.5);
  }
}

/** @type {(context: CanvasRenderingContext2D, actor: Actor, colour: number, nowMs: number) => void} */
function drawStars(context, actor, colour, nowMs) {
  for (let star = 0; star < 3; star++) {
    const angle = nowMs / 220 + (star * 2 * Math.PI) / 3;
    const [x, y] = [actor.x + Math.cos(angle) * 8 * actor.size, actor.y - actor.height + 4 + Math.sin(angle) * 2.5];
    context.fillStyle = css(colour);
    context.fillRect(x - 2.5, y - 0.75, 5, 1.5);
    context.fillRect(x - 0.75, y - 2.5, 1.5, 5);
    context.fillStyle = "#fff";
    context.fillRect(x - 0.75, y - 0.75, 1.5, 1.5);
  }
}

/** @type {(context: CanvasRenderingContext2D, actor: Actor, colour: number) => void} */
function drawFetters(context, { x, y, size }, colour) {
  context.setLineDash([2.5, 1]);
  for (const lift of [1, 4]) strokeRing(context, { x, y: y - lift }, 7 * size, colour, 1.5);
  context.setLineDash([]);
}

// What is seen for a moment: hits, spells and numbers.

import { roll } from "../art/chance.js";
import { css, tone } from "../art/colour.js";
import { glow } from "./glow.js";
import { caption } from "./lettering.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { Camera } from "./camera.js"
 *
 * @typedef {{length: number, width: number, degrees: number}} Reach Of a cone, or with 0 degrees of a line.
 *
 * @typedef {object} Effect
 * @property {"ground" | "air" | "text"} layer The last is in device pixels, and the others in those of art.
 * @property {number} durationMs
 * @property {(context: CanvasRenderingContext2D, done: number, camera: Camera) => void} draw `done` runs from 0 to 1.
 */

/** Past it the oldest go. A page in the background draws no frames, and so would gather them without end. */
const EFFECTS_MAX = 256;
const FLARE_MS = 450;
const TURN = 2 * Math.PI;

/** @param {number} done */
const easeOut = (done) => 1 - (1 - done) ** 3;

export class Effects {
  /** @type {(Effect & {startMs: number})[]} */
  #running = [];

  /** @type {(startMs: number, effect: Effect) => void} */
  add(startMs, effect) {
    if (this.#running.push({ ...effect, startMs }) > EFFECTS_MAX) this.#running.shift();
  }

  clear() {
    this.#running = [];
  }

  /** @type {(layer: Effect["layer"], camera: Camera, nowMs: number) => void} */
  draw(layer, camera, nowMs) {
    this.#running = this.#running.filter((effect) => nowMs < effect.startMs + effect.durationMs);
    for (const effect of this.#running) {
      if (effect.layer !== layer || nowMs < effect.startMs) continue;
      effect.draw(camera.context, (nowMs - effect.startMs) / effect.durationMs, camera);
      camera.context.globalAlpha = 1;
    }
  }
}

/** @type {(context: CanvasRenderingContext2D, centre: Point, radius: number, colour: number, width?: number) => void} */
export function strokeRing(context, { x, y }, radius, colour, width = 1) {
  Object.assign(context, { strokeStyle: css(colour), lineWidth: width });
  context.beginPath();
  context.ellipse(x, y, radius, radius * 0.55, 0, 0, TURN);
  context.stroke();
}

/** @type {(at: Point, text: string, colour: string, size: number) => Effect} */
export function floatingText(at, text, colour, size) {
  const drift = (Math.random() - 0.5) * 20;
  return {
    layer: "text",
    durationMs: 1100,
    draw(context, done, camera) {
      const picture = caption(text, colour, size * camera.density);
      const { x, y } = camera.toDevice({ x: at.x + drift * done, y: at.y - 8 - easeOut(done) * 14 });
      context.globalAlpha = Math.min(1, (1 - done) * 3);
      context.drawImage(picture, x - (picture.width >> 1), y - picture.height);
    },
  };
}

/** @type {(at: Point, colour: number) => Effect} */
export const ripple = (at, colour) => ({
  layer: "ground",
  durationMs: 450,
  draw(context, done) {
    context.globalAlpha = 1 - done;
    strokeRing(context, at, 2 + easeOut(done) * 7, colour);
  },
});

/** @type {(at: Point, radians: number, colour: number) => Effect} */
export const slash = ({ x, y }, radians, colour) => ({
  layer: "air",
  durationMs: 240,
  draw(context, done) {
    const [from, to] = [radians - 1.2 + done * 1.4, radians - 0.4 + easeOut(done) * 1.7];
    context.fillStyle = css(colour, 1 - done * done);
    context.beginPath();
    context.arc(x, y, 18, from, to);
    context.quadraticCurveTo(
      x + Math.cos((from + to) / 2) * 15,
      y + Math.sin((from + to) / 2) * 15,
      x + Math.cos(from) * 18,
      y + Math.sin(from) * 18,
    );
    context.fill();
  },
});

/** @type {(at: Point, colour: number, reach: number, count: number) => Effect} */
export function sparks(at, colour, reach, count) {
  const seed = Math.floor(Math.random() * 1e6);
  return {
    layer: "air",
    durationMs: 350 + reach * 8,
    draw(context, done) {
      for (let index = 0; index < count; index++) {
        const [angle, far] = [roll(seed, index) * TURN, (0.3 + roll(seed, index, 1) * 0.7) * reach * easeOut(done)];
        const size = (1 - done) * (2 + roll(seed, index, 2) * 2.5);
        context.fillStyle = css(tone(colour, (index % 3) * 0.4));
        context.fillRect(at.x + Math.cos(angle) * far, at.y + Math.sin(angle) * far - done * 6, size, size);
      }
    },
  };
}

/**
 * Where an area skill is about to fall.
 * @type {(at: Point, radius: number, colour: number, durationMs: number, isOn: () => boolean) => Effect}
 */
export const warning = ({ x, y }, radius, colour, durationMs, isOn) => ({
  layer: "ground",
  durationMs,
  draw(context, done) {
    if (!isOn()) return;
    Object.assign(context, { fillStyle: css(colour, 0.18), strokeStyle: css(colour, 0.8), lineWidth: 1 });
    for (const half of [radius * done, radius]) {
      context.beginPath();
      context.roundRect(x - half, y - half, 2 * half, 2 * half, half * 0.6);
      context.fill();
    }
    context.stroke();
  },
});

/** @type {(at: Point, radius: number, colour: number, isOn: () => boolean) => Effect} */
export function blast(at, radius, colour, isOn) {
  const debris = sparks(at, colour, radius * 1.1, 44);
  return {
    layer: "air",
    durationMs: 650,
    draw(context, done, camera) {
      if (!isOn()) return;
      glow(context, at, radius * 1.5, colour, 1 - done);
      for (const [lag, light] of [
        [1, 0],
        [0.8, 0.7],
      ]) {
        Object.assign(context, { strokeStyle: css(tone(colour, light), 1 - done), lineWidth: 5 * lag * (1 - done) });
        context.beginPath();
        context.arc(at.x, at.y, radius * lag * easeOut(done), 0, TURN);
        context.stroke();
      }
      debris.draw(context, done, camera);
    },
  };
}

/**
 * The ground that a cone or a line covers: it fills while the skill is cast, and then flares.
 * @type {(at: Point, radians: number, reach: Reach, colour: number, castMs: number, isOn: () => boolean) => Effect}
 */
export const sweep = ({ x, y }, radians, { length, width, degrees }, colour, castMs, isOn) => ({
  layer: "ground",
  durationMs: castMs + FLARE_MS,
  draw(context, done) {
    if (!isOn()) return;
    const elapsedMs = done * (castMs + FLARE_MS);
    const [flared, half] = [Math.max(elapsedMs - castMs, 0) / FLARE_MS, (degrees * Math.PI) / 360];
    const [grown, alpha] = flared > 0 ? [easeOut(Math.min(flared * 2, 1)), 0.45] : [elapsedMs / (castMs || 1), 0.18];
    context.save();
    context.translate(x, y);
    context.rotate(radians);
    context.globalAlpha = Math.min(1, (1 - flared) * 2);
    Object.assign(context, { strokeStyle: css(colour, 0.8), lineWidth: 1 });
    for (const [far, light] of [
      [length * grown, 0.6],
      [length, 0],
    ]) {
      context.fillStyle = css(tone(colour, flared > 0 ? light : 0), alpha);
      context.beginPath();
      if (degrees > 0) {
        context.moveTo(0, 0);
        context.arc(0, 0, far, -half, half);
        context.closePath();
      } else context.roundRect(0, -width / 2, far, width, 4);
      context.fill();
    }
    context.stroke();
    context.restore();
  },
});

/**
 * Lights that fly from a helper to whom it helps, and follow both.
 * @type {(from: Point, to: Point, colour: number) => Effect}
 */
export const stream = (from, to, colour) => ({
  layer: "air",
  durationMs: 500,
  draw(context, done) {
    for (let index = 0; index < 6; index++) {
      const along = done * 1.6 - index * 0.12;
      if (along < 0 || along > 1) continue;
      const lift = 12 + Math.sin(along * Math.PI) * (6 + index * 2);
      const at = { x: from.x + (to.x - from.x) * along, y: from.y + (to.y - from.y) * along - lift };
      glow(context, at, 7, colour, 0.9);
      context.fillStyle = "#fff";
      context.fillRect(at.x - 1, at.y - 1, 2, 2);
    }
  },
});

/**
 * Light that rises round someone, and goes with them.
 * @type {(body: Point, colour: number, height: number) => Effect}
 */
export const aura = (body, colour, height) => ({
  layer: "air",
  durationMs: 600 + height * 12,
  draw(context, done) {
    context.globalAlpha = Math.min(1, (1 - done) * 2);
    glow(context, { x: body.x, y: body.y - 9 }, 22, colour, 0.7);
    strokeRing(context, { x: body.x, y: body.y - done * height * 0.6 }, 11 - done * 4, colour);
    context.fillStyle = css(tone(colour, 0.5));
    for (let index = 0; index < 10; index++) {
      const [x, y] = [body.x + roll(index, 1) * 22 - 11, body.y - (roll(index, 2) * 0.4 + done * 0.8) * height];
      context.fillRect(x - 1, y, 3, 1);
      context.fillRect(x, y - 1, 1, 3);
    }
  },
});

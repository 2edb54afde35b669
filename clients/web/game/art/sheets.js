// A world's own sprite sheets.

import { imageOf, opaquePart } from "./images.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Picture, SpriteSheet } from "../../client/protocol.js"
 *
 * @typedef {{index: number, degrees: number, isMirrored: boolean}} Direction `index` is into the sheet's directions.
 */

/** Clockwise from the right, 45 degrees apart, as an entity's facing is. */
const COMPASS = ["right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right"];
/** The direction that is shown wins by this much, or a walk along a diagonal would flicker between two. */
const LOYALTY_DEGREES = 10;

/** @type {WeakMap<SpriteSheet, Promise<Sheet | undefined>>} */
const sheets = new WeakMap();

/**
 * It gives undefined if there is no sprite, or its image is broken.
 * @type {(content: Content, sprite: SpriteSheet | undefined) => Promise<Sheet | undefined>}
 */
export async function sheetOf(content, sprite) {
  const first = sprite?.firstFrame;
  if (!first) return undefined;
  const sheet = sheets.get(sprite) ?? imageOf(content, first).then((image) => image && new Sheet(image, sprite, first));
  sheets.set(sprite, sheet);
  return sheet;
}

export class Sheet {
  #first;
  #animations;
  /** @type {Direction[]} */
  #directions;

  /**
   * @param {ImageBitmap} image
   * @param {SpriteSheet} sprite
   * @param {Picture} first
   */
  constructor(image, sprite, first) {
    this.image = image;
    this.sprite = sprite;
    this.width = first.width;
    this.height = first.height;
    this.#first = first;
    this.#animations = new Map(sprite.animations.map((it) => [it.name, it]));
    const drawn = sprite.directions.map((name, index) => ({
      index,
      degrees: COMPASS.indexOf(name) * 45,
      isMirrored: false,
    }));
    // A sheet that shows one side serves for the other too. In a tie the first wins, which is the drawn one.
    const mirrored = drawn.map((it) => ({ ...it, degrees: (540 - it.degrees) % 360, isMirrored: true }));
    this.#directions = [...drawn, ...mirrored];
    this.front = this.directionFor(90);
    const { x, y } = this.frameAt("idle", this.front, 0);
    /** The part of a frame that the figure fills as it stands. Many sheets leave room around it. */
    this.body = opaquePart(image, { ...first, x, y });
  }

  /**
   * How long it takes to play once. 0 if the sheet lacks it.
   * @param {string} animation
   */
  durationMs(animation) {
    const { columns = [], frameMs = 0 } = this.#animations.get(animation) ?? {};
    return columns.length * frameMs;
  }

  /** @type {(degrees: number, shown?: Direction) => Direction} */
  directionFor(degrees, shown) {
    /** @param {Direction} it */
    const error = (it) => Math.abs(((degrees - it.degrees + 900) % 360) - 180) - (it === shown ? LOYALTY_DEGREES : 0);
    return this.#directions.reduce((best, it) => (error(it) < error(best) ? it : best));
  }

  /**
   * The top left corner of a frame in the image. "idle" and "walk" repeat, and the others stay on their last frame.
   * @type {(animation: string, direction: Direction, elapsedMs: number) => {x: number, y: number}}
   */
  frameAt(animation, { index }, elapsedMs) {
    const { rows = [], columns = [0], frameMs = 1 } = this.#animations.get(animation) ?? {};
    const step = Math.floor(Math.max(elapsedMs, 0) / frameMs);
    const isLoop = animation === "idle" || animation === "walk";
    const column = columns[isLoop ? step % columns.length : Math.min(step, columns.length - 1)];
    return { x: this.#first.x + column * this.width, y: this.#first.y + (rows[index] ?? 0) * this.height };
  }
}

// Ground items and projectiles that have no sprite sheet.

import { css, STEEL } from "../art/colour.js";
import { isMagic, itemIcon } from "../art/icons.js";
import { elementOf } from "../art/words.js";
import { glow } from "./glow.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { Item, Skill } from "../../client/protocol.js"
 * @import { Camera } from "./camera.js"
 * @typedef {{image: ImageBitmap, x: number, y: number, width: number, height: number}} Icon A part of an image.
 */

/** The longer side of an icon on the ground, in pixels of art. */
const TRINKET = 12;

/** @type {(key: string, item: Item | undefined) => Icon} */
export function ownIcon(key, item) {
  const { image, width, height } = itemIcon(key, item);
  return { image, x: 0, y: 0, width, height };
}

/** @type {(camera: Camera, centre: Point, icon: Icon) => void} */
export function drawTrinket({ context, scale }, centre, { image, x, y, width, height }) {
  const shrink = TRINKET / Math.max(width, height);
  const [across, down] = [width * shrink, height * shrink];
  glow(context, centre, 13, 0xffe08a, 0.55);
  context.imageSmoothingEnabled = shrink * scale < 1;
  context.drawImage(image, x, y, width, height, centre.x - across / 2, centre.y - down / 2, across, down);
  context.imageSmoothingEnabled = false;
}

/** @type {(context: CanvasRenderingContext2D, foot: Point, degrees: number, skill: Skill | undefined) => void} */
export function drawBolt(context, { x, y }, degrees, skill) {
  const colour = (skill && elementOf(skill)) ?? STEEL;
  context.save();
  context.translate(x, y - 9);
  context.rotate((degrees * Math.PI) / 180);
  context.fillStyle = css(colour, 0.45);
  context.fillRect(-20, -1, 16, 2);
  if (skill && isMagic(skill)) {
    glow(context, { x: 0, y: 0 }, 14, colour, 1);
    context.fillStyle = "#fff";
  } else {
    context.fillStyle = "#f0dcb0";
    context.fillRect(-10, -0.5, 10, 1);
    context.fillStyle = css(colour);
  }
  context.fillRect(-1.5, -1.5, 3, 3);
  context.restore();
}

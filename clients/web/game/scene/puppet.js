// An entity's sprite from the world's own sheet: which frame it shows, and where.

import { TILE } from "../art/pixels.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { Sheet } from "../art/sheets.js"
 * @import { Camera } from "./camera.js"
 */

export class Puppet {
  #direction;
  /** Pixels of art to one of the sheet. */
  #scale = 1;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.#direction = sheet.front;
  }

  /** From an entity's position down to the lowest pixel of its figure, in pixels of art. */
  get foot() {
    const { body, height, sprite } = this.sheet;
    return TILE / 2 + (sprite.offsetY + body.y + body.height - height) * this.#scale;
  }

  get height() {
    return this.sheet.body.height * this.#scale;
  }

  get width() {
    return this.sheet.body.width * this.#scale;
  }

  /** @param {number | undefined} cellWidth In the pixels of the map's own scenery, if it has any. */
  fit(cellWidth) {
    const { sprite, width } = this.sheet;
    this.#scale = sprite.widthCells > 0 ? (sprite.widthCells * TILE) / width : TILE / (cellWidth ?? width);
  }

  /** @param {number} degrees */
  face(degrees) {
    this.#direction = this.sheet.directionFor(degrees, this.#direction);
  }

  /**
   * @param {Camera} camera
   * @param {Point} position The entity's, in pixels of art.
   * @param {string} animation
   * @param {number} elapsedMs
   */
  draw(camera, { x, y }, animation, elapsedMs) {
    const [{ width, height, sprite }, scale] = [this.sheet, this.#scale];
    const side = this.#direction.isMirrored ? -1 : 1;
    const corner = camera.snap({
      x: x + side * (sprite.offsetX - width / 2) * scale,
      y: y + TILE / 2 + (sprite.offsetY - height) * scale,
    });
    camera.context.save();
    camera.context.transform(side * scale, 0, 0, scale, corner.x, corner.y);
    this.#drawFrame(camera, animation, elapsedMs);
    camera.context.restore();
  }

  /**
   * As a projectile, which is centred, and turned from the nearest direction of the sheet to its own.
   * @type {(camera: Camera, centre: Point, degrees: number, elapsedMs: number) => void}
   */
  drawFlying(camera, { x, y }, degrees, elapsedMs) {
    const [{ context }, { width, height, sprite }] = [camera, this.sheet];
    this.#direction = this.sheet.directionFor(degrees);
    context.save();
    context.translate(x, y);
    context.rotate(((degrees - this.#direction.degrees) * Math.PI) / 180);
    context.scale(this.#direction.isMirrored ? -this.#scale : this.#scale, this.#scale);
    context.translate(sprite.offsetX - width / 2, sprite.offsetY - height / 2);
    this.#drawFrame(camera, "walk", elapsedMs);
    context.restore();
  }

  /** @type {(camera: Camera, animation: string, elapsedMs: number) => void} */
  #drawFrame({ context, scale }, animation, elapsedMs) {
    const { image, width, height } = this.sheet;
    const { x, y } = this.sheet.frameAt(animation, this.#direction, elapsedMs);
    context.imageSmoothingEnabled = this.#scale * scale < 1;
    context.drawImage(image, x, y, width, height, 0, 0, width, height);
  }
}

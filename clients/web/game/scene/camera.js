// The canvas, and which part of the world it shows. The scene is laid out in pixels of art.

import { CELL, clamp } from "../../client/index.js";
import { contextOf, TILE } from "../art/pixels.js";

/**
 * @import { Point } from "../../client/index.js"
 * @typedef {{left: number, top: number, right: number, bottom: number}} Bounds
 */

/** The side of a square with the screen's area, at the first zoom. */
const CELLS_ACROSS = 24;
/** No zoom shows more, which bounds the work of a frame. */
const CELLS_ACROSS_MAX = 72;

/** @type {(position: Point) => Point} */
export const toArt = ({ x, y }) => ({ x: (x * TILE) / CELL, y: (y * TILE) / CELL });

/**
 * The sizes of a cell on the screen, in device pixels, at which tiles of this width stay crisp: its multiples, and
 * for large tiles also its halves. The smallest is first.
 * @type {(cellWidth: number, least: number, most: number) => number[]}
 */
function zooms(cellWidth, least, most) {
  const sizes = [];
  for (let size = cellWidth / 2; size >= least; size /= 2) sizes.unshift(Math.round(size));
  // With tiles of 8 pixels, every other multiple also suits the game's own art.
  const step = TILE % cellWidth === 0 ? TILE : cellWidth;
  for (let size = Math.ceil(least / step) * step; size <= most || sizes.length === 0; size += step) sizes.push(size);
  return sizes.filter((size, at) => size <= most || at === 0);
}

export class Camera {
  #zoomSteps = 0;
  #origin = { x: 0, y: 0 };
  /** The side of a cell, in device pixels. A whole number, so that chunks meet with no seam. */
  cellPixels = TILE;
  /** Device pixels to one of CSS. */
  density = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = contextOf(canvas, { alpha: false });
  }

  /** Device pixels to one of art. */
  get scale() {
    return this.cellPixels / TILE;
  }

  /** @returns {Bounds} */
  get bounds() {
    const [left, top] = [this.#origin.x / this.scale, this.#origin.y / this.scale];
    return { left, top, right: left + this.canvas.width / this.scale, bottom: top + this.canvas.height / this.scale };
  }

  /** @param {number} steps */
  zoom(steps) {
    this.#zoomSteps += steps;
  }

  /**
   * Starts a frame, with the context in pixels of art.
   * @param {Point} centre
   * @param {number} cellWidth In the pixels of the scenery.
   */
  lookAt(centre, cellWidth = TILE) {
    const { canvas, context } = this;
    this.density = devicePixelRatio;
    const [width, height] = [Math.round(innerWidth * this.density), Math.round(innerHeight * this.density)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const side = Math.sqrt(width * height);
    const ideal = Math.max(side / CELLS_ACROSS, 2 * TILE * this.density);
    const sizes = zooms(cellWidth, Math.max(side / CELLS_ACROSS_MAX, TILE), 2 * ideal + TILE);
    const errors = sizes.map((size) => Math.abs(size - ideal));
    const fitting = errors.lastIndexOf(Math.min(...errors));
    this.#zoomSteps = clamp(fitting + this.#zoomSteps, 0, sizes.length - 1) - fitting;
    this.cellPixels = sizes[fitting + this.#zoomSteps];
    this.#origin = {
      x: Math.round(centre.x * this.scale) - (width >> 1),
      y: Math.round(centre.y * this.scale) - (height >> 1),
    };
    context.setTransform(this.scale, 0, 0, this.scale, -this.#origin.x, -this.#origin.y);
    context.imageSmoothingEnabled = false;
  }

  /**
   * The nearest place that falls on a pixel of the device.
   * @param {Point} point
   */
  snap({ x, y }) {
    return { x: Math.round(x * this.scale) / this.scale, y: Math.round(y * this.scale) / this.scale };
  }

  /** @param {Point} point */
  toDevice({ x, y }) {
    return { x: Math.round(x * this.scale) - this.#origin.x, y: Math.round(y * this.scale) - this.#origin.y };
  }

  /**
   * The position in the world that is under a point of the page.
   * @param {Point} point
   */
  positionUnder({ x, y }) {
    const unit = CELL / TILE / this.scale;
    return { x: (x * this.density + this.#origin.x) * unit, y: (y * this.density + this.#origin.y) * unit };
  }
}

// Finds what a Tiled map's layers show in a rectangle. Lengths are in the map's own pixels.

/**
 * @import { Scenery, SceneryLayer, SceneryTile } from "../../client/protocol.js"
 * @import { Bounds } from "../scene/camera.js"
 * @typedef {{layer: SceneryLayer, tile: number, x: number, y: number}} Stamp A tile, and where its origin is.
 */

/** @type {Bounds} */
const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

/** @type {(a: Bounds, b: Bounds) => Bounds} */
const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/**
 * What a tile covers in any of its frames, from its origin.
 * @param {SceneryTile} tile
 */
export const boxOf = ({ frames }) =>
  frames
    .flatMap(({ placement }) => placement ?? [])
    .map(({ a, b, c, d, x, y }) => ({
      left: x + Math.min(a, 0) + Math.min(c, 0),
      top: y + Math.min(b, 0) + Math.min(d, 0),
      right: x + Math.max(a, 0) + Math.max(c, 0),
      bottom: y + Math.max(b, 0) + Math.max(d, 0),
    }))
    .reduce(union, NOWHERE);

export class Layer {
  #scenery;
  #layer;
  #boxes;
  /** What its tiles may cover, from the origin of their cells. A tile can be much larger than a cell. */
  #reach = NOWHERE;

  /**
   * @param {Scenery} scenery
   * @param {SceneryLayer} layer
   * @param {Bounds[]} boxes Of the scenery's tiles.
   */
  constructor(scenery, layer, boxes) {
    this.#scenery = scenery;
    this.#layer = layer;
    this.#boxes = boxes;
    const used = new Set();
    for (let at = 3; at < layer.runs.length; at += 4) used.add(layer.runs[at]);
    for (const tile of used) this.#reach = union(this.#reach, boxes[tile]);
  }

  /**
   * In the order of drawing.
   * @param {Bounds} bounds
   * @returns {Stamp[]}
   */
  stampsIn(bounds) {
    const { offsetX, offsetY } = this.#layer;
    const [left, right] = [bounds.left - offsetX, bounds.right - offsetX];
    const [top, bottom] = [bounds.top - offsetY, bounds.bottom - offsetY];
    /** @type {Stamp[]} */
    const stamps = [];
    /** @type {(tile: number, x: number, y: number) => void} */
    const add = (tile, x, y) => {
      const box = this.#boxes[tile];
      const isInside = x + box.right > left && x + box.left < right && y + box.bottom > top && y + box.top < bottom;
      if (isInside) stamps.push({ layer: this.#layer, tile, x: x + offsetX, y: y + offsetY });
    };
    if (this.#layer.runs.length > 0) this.#visitCells({ left, top, right, bottom }, add);
    const { objects, repeatsX, repeatsY } = this.#layer;
    for (const tile of objects) {
      const box = this.#boxes[tile];
      for (const y of repeatsY ? repeats(box.top, box.bottom, top, bottom) : [0]) {
        for (const x of repeatsX ? repeats(box.left, box.right, left, right) : [0]) add(tile, x, y);
      }
    }
    return stamps;
  }

  /** @type {(bounds: Bounds, visit: (tile: number, x: number, y: number) => void) => void} */
  #visitCells({ left, top, right, bottom }, visit) {
    const [{ cellWidth, cellHeight, drawsUpward, drawsLeftward }, reach] = [this.#scenery, this.#reach];
    const [first, last] = [left - reach.right, right - reach.left].map((x) => Math.floor(x / cellWidth));
    const [upper, lower] = [top - reach.bottom, bottom - reach.top].map((y) => Math.floor(y / cellHeight));
    for (let step = 0; step <= lower - upper; step++) {
      const row = drawsUpward ? lower - step : upper + step;
      const cells = cellsOfRow(this.#layer.runs, row, first, last);
      if (drawsLeftward) cells.reverse();
      for (const [column, tile] of cells) visit(tile, column * cellWidth, row * cellHeight);
    }
  }
}

/**
 * The shifts at which copies of the span from `start` to `end` lie between `from` and `to`.
 * @type {(start: number, end: number, from: number, to: number) => number[]}
 */
function repeats(start, end, from, to) {
  const period = Math.max(end - start, 1);
  const [first, last] = [Math.floor((from - start) / period), Math.floor((to - start) / period)];
  return Array.from({ length: last - first + 1 }, (_, step) => (first + step) * period);
}

/** @type {(runs: number[], row: number, first: number, last: number) => [column: number, tile: number][]} */
function cellsOfRow(runs, row, first, last) {
  let [low, high] = [0, runs.length / 4];
  while (low < high) {
    const middle = (low + high) >> 1;
    const [y, end] = [runs[middle * 4], runs[middle * 4 + 1] + runs[middle * 4 + 2]];
    if (y < row || (y === row && end <= first)) low = middle + 1;
    else high = middle;
  }
  /** @type {[number, number][]} */
  const cells = [];
  for (let at = low * 4; runs[at] === row && runs[at + 1] <= last; at += 4) {
    const end = Math.min(runs[at + 1] + runs[at + 2], last + 1);
    for (let column = Math.max(runs[at + 1], first); column < end; column++) cells.push([column, runs[at + 3]]);
  }
  return cells;
}

// A Tiled map's own scenery, painted a chunk at a time as it comes near.

import { Cache } from "../art/cache.js";
import { css, INK, mix } from "../art/colour.js";
import { bitmap, TILE } from "../art/pixels.js";
import { Layer } from "./layers.js";
import { Tiles } from "./tiles.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Scenery, Space } from "../../client/protocol.js"
 * @import { Bounds, Camera } from "../scene/camera.js"
 * @import { Stamp } from "./layers.js"
 *
 * @typedef {object} Plane Layers that follow each other and move together, and so share their chunks.
 * @property {boolean} above
 * @property {number} lagX
 * @property {number} lagY
 * @property {Layer[]} layers
 *
 * @typedef {{stamps: Stamp[], animated: number[]}} Chunk `animated` has each of its animated tiles once.
 */

const CHUNK_CELLS = 8;
const CHUNK = CHUNK_CELLS * TILE;
/** Of painted chunks, unless the screen needs more: 64 MiB. An animated chunk is painted once for each of its looks. */
const PIXELS_MAX = 2 ** 24;

export class TiledTerrain {
  #tiles;
  #background;
  /** @type {Plane[]} */
  #planes = [];
  /** The zoom and the size of the screen for which the caches were made. */
  #fit = "";
  /** Of a painted chunk, in pixels. */
  #size = { width: 0, height: 0 };
  /** @type {Cache<string, Chunk>} */
  #chunks = new Cache(0);
  /** @type {Cache<string, ImageBitmap>} */
  #painted = new Cache(0);

  /**
   * @param {Scenery} scenery
   * @param {Tiles} tiles
   */
  constructor(scenery, tiles) {
    this.cellWidth = scenery.cellWidth;
    this.cellHeight = scenery.cellHeight;
    this.#tiles = tiles;
    this.#background = css(mix(INK, scenery.backgroundArgb & 0xffffff, (scenery.backgroundArgb >>> 24) / 255));
    for (const layer of scenery.layers) {
      const [{ above, lagX, lagY }, last] = [layer, this.#planes.findLast((it) => it.above === layer.above)];
      const made = new Layer(scenery, layer, tiles.boxes);
      if (last?.lagX === lagX && last.lagY === lagY) last.layers.push(made);
      else this.#planes.push({ above, lagX, lagY, layers: [made] });
    }
  }

  /**
   * It gives undefined if the space has no art that the game can show. The game looks straight down, so that includes
   * an isometric map.
   * @type {(content: Content, space: Space) => Promise<TiledTerrain | undefined>}
   */
  static async load(content, space) {
    const scenery = await content.fetchScenery(space);
    if (!scenery || scenery.isometric) return undefined;
    const tiles = await Tiles.load(content, scenery);
    return tiles && new TiledTerrain(scenery, tiles);
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  drawBelow(camera, nowMs) {
    const { left, top, right, bottom } = camera.bounds;
    this.#fitCaches(camera);
    camera.context.fillStyle = this.#background;
    camera.context.fillRect(left, top, right - left, bottom - top);
    for (const [index, plane] of this.#planes.entries()) if (!plane.above) this.#drawPlane(camera, index, nowMs);
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  drawAbove(camera, nowMs) {
    for (const [index, plane] of this.#planes.entries()) if (plane.above) this.#drawPlane(camera, index, nowMs);
  }

  /**
   * A square of the map, at one pixel to a cell.
   * @type {(column: number, row: number, cells: number) => ImageBitmap}
   */
  overview(column, row, cells) {
    const [{ cellWidth, cellHeight }, bounds] = [this, this.#boundsOf(column, row, cells)];
    const layers = this.#planes.flatMap(({ lagX, lagY, layers }) => (lagX === 0 && lagY === 0 ? layers : []));
    return bitmap(cells, cells, (context) => {
      context.fillStyle = this.#background;
      context.fillRect(0, 0, cells, cells);
      context.setTransform(1 / cellWidth, 0, 0, 1 / cellHeight, -column, -row);
      for (const stamp of layers.flatMap((layer) => layer.stampsIn(bounds))) {
        const { left, top, right, bottom } = this.#tiles.boxes[stamp.tile];
        context.fillStyle = this.#tiles.colourOf(stamp);
        context.fillRect(stamp.x + left, stamp.y + top, right - left, bottom - top);
      }
    });
  }

  /**
   * Chunks have the map's own pixels, or the screen's if those are fewer.
   * @param {Camera} camera
   */
  #fitCaches({ canvas, cellPixels }) {
    const fit = `${cellPixels} ${canvas.width} ${canvas.height}`;
    if (fit === this.#fit) return;
    const [width, height] = [this.cellWidth, this.cellHeight].map((it) => CHUNK_CELLS * Math.min(it, cellPixels));
    const [across, down] = [canvas.width, canvas.height].map((it) => Math.ceil(it / cellPixels / CHUNK_CELLS) + 3);
    const near = across * down * this.#planes.length;
    [this.#fit, this.#size] = [fit, { width, height }];
    this.#chunks = new Cache(2 * near);
    this.#painted = new Cache(Math.max(near, PIXELS_MAX / (width * height)));
  }

  /**
   * Also paints one chunk that is just out of sight, so that a walk never needs many in one frame.
   * @type {(camera: Camera, plane: number, nowMs: number) => void}
   */
  #drawPlane(camera, plane, nowMs) {
    const [{ context, bounds }, { lagX, lagY }] = [camera, this.#planes[plane]];
    const shift = camera.snap({
      x: (lagX * (bounds.left + bounds.right)) / 2,
      y: (lagY * (bounds.top + bounds.bottom)) / 2,
    });
    const [left, right] = [bounds.left, bounds.right].map((x) => Math.floor((x - shift.x) / CHUNK));
    const [top, bottom] = [bounds.top, bounds.bottom].map((y) => Math.floor((y - shift.y) / CHUNK));
    let hasWorkedAhead = false;
    for (let y = top - 1; y <= bottom + 1; y++) {
      for (let x = left - 1; x <= right + 1; x++) {
        const [key, isVisible] = [`${plane} ${x} ${y}`, x >= left && x <= right && y >= top && y <= bottom];
        if (!isVisible && (hasWorkedAhead || this.#chunks.has(key))) continue;
        hasWorkedAhead ||= !isVisible;
        const { stamps, animated } = this.#chunks.get(key, () => this.#chunkAt(plane, x, y));
        if (stamps.length === 0) continue;
        const frames = animated.map((tile) => this.#tiles.frameAt(tile, nowMs));
        const image = this.#painted.get(`${key} ${frames}`, () => this.#paint(stamps, x, y, nowMs));
        if (isVisible) context.drawImage(image, x * CHUNK + shift.x, y * CHUNK + shift.y, CHUNK, CHUNK);
      }
    }
  }

  /** @type {(plane: number, x: number, y: number) => Chunk} */
  #chunkAt(plane, x, y) {
    const bounds = this.#boundsOf(x * CHUNK_CELLS, y * CHUNK_CELLS, CHUNK_CELLS);
    const stamps = this.#planes[plane].layers.flatMap((layer) => layer.stampsIn(bounds));
    const used = new Set(stamps.map(({ tile }) => tile));
    return { stamps, animated: [...used].filter((tile) => this.#tiles.isAnimated(tile)) };
  }

  /** @type {(stamps: Stamp[], x: number, y: number, nowMs: number) => ImageBitmap} */
  #paint(stamps, x, y, nowMs) {
    const { left, top, right, bottom } = this.#boundsOf(x * CHUNK_CELLS, y * CHUNK_CELLS, CHUNK_CELLS);
    const { width, height } = this.#size;
    const view = { left, top, scaleX: width / (right - left), scaleY: height / (bottom - top) };
    return bitmap(width, height, (context) => {
      context.imageSmoothingEnabled = view.scaleX < 1;
      for (const stamp of stamps) this.#tiles.paint(context, stamp, view, nowMs);
    });
  }

  /** @type {(column: number, row: number, cells: number) => Bounds} */
  #boundsOf(column, row, cells) {
    const [left, top] = [column * this.cellWidth, row * this.cellHeight];
    return { left, top, right: left + cells * this.cellWidth, bottom: top + cells * this.cellHeight };
  }
}

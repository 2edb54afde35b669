// The tiles of a Tiled map, and how each is painted.

import { Cache } from "../art/cache.js";
import { cutOut, imageOf } from "../art/images.js";
import { bitmap } from "../art/pixels.js";
import { boxOf } from "./layers.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Picture, Scenery, SceneryTile } from "../../client/protocol.js"
 * @import { Stamp } from "./layers.js"
 */

/** Tinted tiles, and those with a transparent colour. Past it they are cut out again when needed. */
const CUT_OUTS_MAX = 2048;
/** A tile's mean colour is that of this many pixels squared. */
const SAMPLES = 4;

export class Tiles {
  #tiles;
  #images;
  /** @type {Cache<string, ImageBitmap>} */
  #cutOuts = new Cache(CUT_OUTS_MAX);
  /** @type {Map<string, string>} */
  #colours = new Map();

  /**
   * @param {SceneryTile[]} tiles
   * @param {Map<Picture, ImageBitmap>} images
   */
  constructor(tiles, images) {
    this.#tiles = tiles;
    this.#images = images;
    this.boxes = tiles.map(boxOf);
  }

  /**
   * It gives undefined if any image is broken.
   * @type {(content: Content, scenery: Scenery) => Promise<Tiles | undefined>}
   */
  static async load(content, { tiles }) {
    const pictures = tiles.flatMap(({ frames }) => frames.flatMap(({ picture }) => picture ?? []));
    const images = await Promise.all(pictures.map((picture) => imageOf(content, picture)));
    if (!images.every((image) => image !== undefined)) return undefined;
    return new Tiles(tiles, new Map(pictures.map((picture, at) => [picture, images[at]])));
  }

  /** @param {number} tile */
  isAnimated(tile) {
    return this.#tiles[tile].frames.length > 1;
  }

  /** @type {(tile: number, nowMs: number) => number} */
  frameAt(tile, nowMs) {
    const { frames } = this.#tiles[tile];
    let leftMs = nowMs % frames.reduce((sum, { durationMs }) => sum + durationMs, 0);
    for (const [index, { durationMs }] of frames.entries()) {
      leftMs -= durationMs;
      if (leftMs < 0) return index;
    }
    return 0;
  }

  /**
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {Stamp} stamp
   * @param {{left: number, top: number, scaleX: number, scaleY: number}} view From the map's pixels to the context's.
   * @param {number} nowMs
   */
  paint(context, { layer, tile, x, y }, { left, top, scaleX, scaleY }, nowMs) {
    const frame = this.frameAt(tile, nowMs);
    const { picture, placement } = this.#tiles[tile].frames[frame];
    const image = picture && this.#images.get(picture);
    if (!image || !placement) return;
    const [{ a, b, c, d }, { width, height }] = [placement, picture];
    let [toX, toY] = [(x + placement.x - left) * scaleX, (y + placement.y - top) * scaleY];
    // Between two pixels, an upright tile would get soft edges, which show as seams.
    if (a * b === 0 && c * d === 0) [toX, toY] = [Math.round(toX), Math.round(toY)];
    context.setTransform(a * scaleX, b * scaleY, c * scaleX, d * scaleY, toX, toY);
    context.globalAlpha = layer.opacity;
    if (layer.tintRgb === 0xffffff && picture.transparentRgb === undefined) {
      context.drawImage(image, picture.x, picture.y, width, height, 0, 0, 1, 1);
    } else {
      const key = `${tile} ${frame} ${layer.tintRgb}`;
      const cut = this.#cutOuts.get(key, () => cutOut(image, picture, layer.tintRgb));
      context.drawImage(cut, 0, 0, 1, 1);
    }
  }

  /**
   * Its mean colour, in CSS.
   * @param {Stamp} stamp
   */
  colourOf({ layer, tile }) {
    const key = `${tile} ${layer.tintRgb} ${layer.opacity}`;
    const held = this.#colours.get(key);
    if (held) return held;
    const [{ left, top, right, bottom }, sum] = [this.boxes[tile], [0, 0, 0, 0]];
    const view = { left, top, scaleX: SAMPLES / (right - left), scaleY: SAMPLES / (bottom - top) };
    bitmap(SAMPLES, SAMPLES, (context) => {
      this.paint(context, { layer, tile, x: 0, y: 0 }, view, 0);
      const { data } = context.getImageData(0, 0, SAMPLES, SAMPLES);
      for (let at = 0; at < data.length; at++) sum[at % 4] += (at % 4 === 3 ? 1 : data[at | 3]) * data[at];
    }).close();
    const [red, green, blue] = sum.map((it) => Math.round(it / (sum[3] || 1)));
    const colour = `rgb(${red} ${green} ${blue} / ${sum[3] / 255 / SAMPLES ** 2})`;
    this.#colours.set(key, colour);
    return colour;
  }
}

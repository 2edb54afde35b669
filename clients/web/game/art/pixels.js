// A small raster with hard-edged brushes. All of the game's art is painted with it.

import { mix, tone } from "./colour.js";

/** The side of a cell, in pixels of art. */
export const TILE = 16;

const OPAQUE = 1 << 24;

/**
 * Those not in use. A painter may need another bitmap, and so another easel, before it is done.
 * @type {OffscreenCanvasRenderingContext2D[]}
 */
const easels = [];

/**
 * A picture that never changes, which is much quicker to draw than a canvas.
 * @type {(width: number, height: number, paint: (context: OffscreenCanvasRenderingContext2D) => void) => ImageBitmap}
 */
export function bitmap(width, height, paint) {
  const easel = easels.pop() ?? new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!easel) throw new Error("this browser cannot draw off the screen");
  // Setting its size also resets it.
  Object.assign(easel.canvas, { width, height });
  paint(easel);
  easels.push(easel);
  return easel.canvas.transferToImageBitmap();
}

/** @type {(canvas: HTMLCanvasElement, options?: CanvasRenderingContext2DSettings) => CanvasRenderingContext2D} */
export function contextOf(canvas, options) {
  const context = canvas.getContext("2d", options);
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

export class Pixels {
  #data;
  /** @type {ImageBitmap | undefined} */
  #image;

  /** @param {{left: number, top: number, width: number, height: number}} bounds Brushes are cut to these. */
  constructor({ left, top, width, height }) {
    this.left = left;
    this.top = top;
    this.width = width;
    this.height = height;
    this.#data = new Int32Array(width * height);
  }

  /** Made when first asked for, so finish painting before. */
  get image() {
    this.#image ??= this.#toBitmap();
    return this.#image;
  }

  /** @type {(x: number, y: number, colour: number) => void} */
  dot(x, y, colour) {
    const at = this.#indexOf(x, y);
    if (at >= 0) this.#data[at] = colour | OPAQUE;
  }

  /** @type {(x: number, y: number, width: number, height: number, colour: number) => void} */
  rect(x, y, width, height, colour) {
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) this.dot(x + column, y + row, colour);
    }
  }

  /**
   * A rectangle that is lit from the top left.
   * @type {(x: number, y: number, width: number, height: number, colour: number) => void}
   */
  block(x, y, width, height, colour) {
    this.rect(x, y, width, height, tone(colour, -0.25));
    this.rect(x, y, width - 1, height - 1, colour);
    this.rect(x, y, width - 1, 1, tone(colour, 0.22));
  }

  /** @type {(x: number, y: number, radiusX: number, radiusY: number, colour: number) => void} */
  oval(x, y, radiusX, radiusY, colour) {
    overOval(x, y, radiusX, radiusY, (column, row) => this.dot(column, row, colour));
  }

  /**
   * An oval that is lit from the top left.
   * @type {(x: number, y: number, radiusX: number, radiusY: number, colour: number) => void}
   */
  ball(x, y, radiusX, radiusY, colour) {
    overOval(x, y, radiusX, radiusY, (column, row, u, v) => {
      const fromLight = Math.hypot(u + 0.25, v + 0.45);
      this.dot(column, row, tone(colour, fromLight < 0.45 ? 0.2 : fromLight < 1.05 ? 0 : -0.26));
    });
  }

  /** @type {(x: number, y: number, toX: number, toY: number, colour: number, width?: number) => void} */
  line(x, y, toX, toY, colour, width = 1) {
    const steps = Math.max(Math.ceil(Math.max(Math.abs(toX - x), Math.abs(toY - y))), 1);
    for (let step = 0; step <= steps; step++) {
      const [column, row] = [x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps];
      this.rect(Math.round(column - (width - 1) / 2), Math.round(row - (width - 1) / 2), width, width, colour);
    }
  }

  /**
   * @param {number} colour
   * @param {[x: number, y: number][]} corners
   */
  polygon(colour, ...corners) {
    const rows = corners.map(([, y]) => y);
    for (let row = Math.floor(Math.min(...rows)) + 0.5; row < Math.max(...rows); row++) {
      const crossings = corners.flatMap(([x, y], index) => {
        const [toX, toY] = corners[(index + 1) % corners.length];
        return y <= row === toY <= row ? [] : [Math.round(x + ((row - y) * (toX - x)) / (toY - y))];
      });
      crossings.sort((a, b) => a - b);
      for (let at = 0; at < crossings.length; at += 2) {
        this.rect(crossings[at], row, crossings[at + 1] - crossings[at], 1, colour);
      }
    }
  }

  /**
   * Lightens or darkens what is there, as `tone` does.
   * @type {(x: number, y: number, width: number, height: number, amount: number) => void}
   */
  shade(x, y, width, height, amount) {
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const at = this.#indexOf(x + column, y + row);
        if (this.#data[at]) this.#data[at] = tone(this.#data[at], amount) | OPAQUE;
      }
    }
  }

  /** @type {(x: number, y: number, radiusX: number, radiusY: number, amount: number) => void} */
  shadeOval(x, y, radiusX, radiusY, amount) {
    overOval(x, y, radiusX, radiusY, (column, row) => this.shade(column, row, 1, 1, amount));
  }

  /** @type {(other: Pixels, x: number, y: number) => void} */
  stamp(other, x, y) {
    for (let row = 0; row < other.height; row++) {
      for (let column = 0; column < other.width; column++) {
        const colour = other.#data[row * other.width + column];
        if (colour) this.dot(x + other.left + column, y + other.top + row, colour);
      }
    }
  }

  /** Rims the picture with a dark tone of what each edge holds. */
  outline(amount = -0.78) {
    const before = this.#data.slice();
    for (let at = 0; at < before.length; at++) {
      const beside = before[at + this.width] || before[at - 1] || before[at + 1] || before[at - this.width];
      if (!before[at] && beside) this.#data[at] = tone(beside, amount) | OPAQUE;
    }
    return this;
  }

  /** @type {(colour: number, part: number) => Pixels} */
  tint(colour, part) {
    this.#data = this.#data.map((held) => held && mix(held, colour, part) | OPAQUE);
    return this;
  }

  /** Flips it about the middle of its bounds. */
  mirror() {
    for (let at = 0; at < this.#data.length; at += this.width) this.#data.subarray(at, at + this.width).reverse();
    return this;
  }

  /** @type {(x: number, y: number) => number} */
  #indexOf(x, y) {
    const column = Math.floor(x) - this.left;
    const row = Math.floor(y) - this.top;
    return column < 0 || row < 0 || column >= this.width || row >= this.height ? -1 : row * this.width + column;
  }

  #toBitmap() {
    const image = new ImageData(this.width, this.height);
    const view = new DataView(image.data.buffer);
    for (let at = 0; at < this.#data.length; at++) {
      if (this.#data[at]) view.setInt32(at * 4, (this.#data[at] << 8) | 0xff);
    }
    return bitmap(this.width, this.height, (context) => context.putImageData(image, 0, 0));
  }
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radiusX
 * @param {number} radiusY
 * @param {(column: number, row: number, u: number, v: number) => void} visit `u` and `v` run from -1 to 1.
 */
function overOval(x, y, radiusX, radiusY, visit) {
  for (let row = Math.floor(y - radiusY); row < y + radiusY; row++) {
    for (let column = Math.floor(x - radiusX); column < x + radiusX; column++) {
      const u = (column + 0.5 - x) / radiusX;
      const v = (row + 0.5 - y) / radiusY;
      if (u * u + v * v <= 1) visit(column, row, u, v);
    }
  }
}

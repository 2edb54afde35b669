// The world's own image files, each downloaded and decoded once.

import { toHex } from "../../client/assets.js";
import { ClientError } from "../../client/index.js";
import { bitmap } from "./pixels.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Picture } from "../../client/protocol.js"
 * @typedef {Map<string, Promise<ImageBitmap | undefined>>} Images By hash, in hex.
 */

/**
 * An image that goes unused from one reload to the next is dropped, so that old versions do not gather.
 * @type {{content?: Content, recent: Images, older: Images}}
 */
let held = { recent: new Map(), older: new Map() };

/**
 * The whole file that a picture is part of. It gives undefined for one that is broken.
 * @type {(content: Content, picture: Picture) => Promise<ImageBitmap | undefined>}
 */
export function imageOf(content, { hash }) {
  if (content !== held.content) held = { content, recent: new Map(), older: held.recent };
  const name = toHex(hash);
  const image = held.recent.get(name) ?? held.older.get(name) ?? load(content, hash);
  held.recent.set(name, image);
  return image;
}

/** @type {(content: Content, hash: Uint8Array) => Promise<ImageBitmap | undefined>} */
async function load(content, hash) {
  const name = toHex(hash);
  try {
    // Tiled ignores a file's colour profile.
    return await createImageBitmap(new Blob([await content.fetchAsset(hash)]), { colorSpaceConversion: "none" });
  } catch (error) {
    const path = content.manifest.files.find((file) => toHex(file.hash) === name)?.path;
    console.warn(`cannot show ${path ? `assets/${path}` : "an image of the map"}: ${error}`);
    // Whoever asks next tries a failed download again. A broken file stays broken.
    if (error instanceof ClientError) for (const images of [held.recent, held.older]) images.delete(name);
    return undefined;
  }
}

/**
 * A picture by itself, with its transparent colour taken out and its colours multiplied by a tint.
 * @type {(image: ImageBitmap, picture: Picture, tint: number) => ImageBitmap}
 */
export function cutOut(image, { x, y, width, height, transparentRgb }, tint) {
  return bitmap(width, height, (context) => {
    context.drawImage(image, -x, -y);
    const pixels = context.getImageData(0, 0, width, height);
    const { data } = pixels;
    for (let at = 0; at < data.length; at += 4) {
      if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === transparentRgb) data[at + 3] = 0;
      // Tiled tints a translucent pixel as if it lay on white.
      const alpha = tint === 0xffffff ? 1 : data[at + 3] / 255;
      for (let part = 0; part < 3; part++) {
        data[at + part] = ((data[at + part] * alpha + 255 * (1 - alpha)) * ((tint >> (16 - 8 * part)) & 255)) / 255;
      }
    }
    context.putImageData(pixels, 0, 0);
  });
}

/**
 * The box around what a picture shows, from its top left corner. An empty picture gives all of itself.
 * @type {(image: ImageBitmap, picture: Picture) => {x: number, y: number, width: number, height: number}}
 */
export function opaquePart(image, { x, y, width, height }) {
  let [left, top, right, bottom] = [width, height, 0, 0];
  bitmap(width, height, (context) => {
    context.drawImage(image, -x, -y);
    const { data } = context.getImageData(0, 0, width, height);
    for (let at = 0; at < width * height; at++) {
      if (data[at * 4 + 3] === 0) continue;
      [left, right] = [Math.min(left, at % width), Math.max(right, (at % width) + 1)];
      [top, bottom] = [Math.min(top, Math.floor(at / width)), Math.floor(at / width) + 1];
    }
  }).close();
  return right > 0 ? { x: left, y: top, width: right - left, height: bottom - top } : { x: 0, y: 0, width, height };
}

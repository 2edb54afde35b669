// Icons and portraits for the page. Each is a canvas, which shows the game's own art until the world's has come.

import { lookOf, spriteOf } from "./bestiary.js";
import { itemIcon, skillIcon } from "./icons.js";
import { imageOf } from "./images.js";
import { contextOf } from "./pixels.js";
import { sheetOf } from "./sheets.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Buff, Picture, Skill } from "../../client/protocol.js"
 * @import { Pixels } from "./pixels.js"
 */

/** A larger icon is photographic or painted, and is shrunk smoothly. */
const PIXEL_ART_SIDE_MAX = 48;
/** Of a portrait from a sheet: its pixels to one of the game's own art. */
const DETAIL = 6;

/** @type {(content: Content, key: string) => HTMLCanvasElement} */
export function itemPicture(content, key) {
  const item = content.items.get(key);
  return withIcon(canvasOf(itemIcon(key, item), "icon"), content, item?.details?.icon);
}

/** @type {(content: Content, skill: Skill) => HTMLCanvasElement} */
export const skillPicture = (content, skill) =>
  withIcon(canvasOf(skillIcon(skill), "icon"), content, skill.details?.icon);

/**
 * Undefined if the world gives the buff no icon.
 * @type {(content: Content, buff: Buff) => HTMLCanvasElement | undefined}
 */
export const buffPicture = (content, { details }) =>
  details?.icon && withIcon(canvasOf(undefined, "icon"), content, details.icon);

/**
 * A whole figure, which stands as the game's own do. It has the class "tall" if its face is far above its feet.
 * @type {(content: Content, key: string, name?: string, options?: {isEnraged?: boolean}) => HTMLCanvasElement}
 */
export function portrait(content, key, name = "", { isEnraged = false } = {}) {
  const look = lookOf(content, key, name);
  const art = spriteOf(look, "idle", 0, { isEnraged });
  const canvas = canvasOf(art, look.height > 20 ? "tall" : "");
  sheetOf(content, content.archetypes.get(key)?.details?.sprite).then((sheet) => {
    if (!sheet) return;
    const [{ body }, frame] = [sheet, sheet.frameAt("idle", sheet.front, 0)];
    const isTall = body.height > body.width * 1.25;
    const scale = isTall ? 26 / body.height : 18 / Math.max(body.width, body.height);
    canvas.classList.toggle("tall", isTall);
    Object.assign(canvas, { width: art.width * DETAIL, height: art.height * DETAIL });
    const context = contextOf(canvas);
    context.scale(DETAIL, DETAIL);
    context.translate(-art.left, -art.top);
    context.scale(scale, scale);
    context.imageSmoothingEnabled = scale * DETAIL < 1;
    const { x, y, width, height } = body;
    context.drawImage(sheet.image, frame.x + x, frame.y + y, width, height, -width / 2, -height, width, height);
  });
  return canvas;
}

/** @type {(art: Pixels | undefined, className: string) => HTMLCanvasElement} */
function canvasOf(art, className) {
  const size = { width: art?.width ?? 1, height: art?.height ?? 1 };
  const canvas = Object.assign(document.createElement("canvas"), { className, ...size });
  if (art) contextOf(canvas).drawImage(art.image, 0, 0);
  return canvas;
}

/** @type {(canvas: HTMLCanvasElement, content: Content, icon: Picture | undefined) => HTMLCanvasElement} */
function withIcon(canvas, content, icon) {
  if (!icon) return canvas;
  imageOf(content, icon).then((image) => {
    if (!image) return;
    const { x, y, width, height } = icon;
    const side = Math.max(width, height);
    Object.assign(canvas, { width: side, height: side });
    if (side > PIXEL_ART_SIDE_MAX) canvas.style.imageRendering = "auto";
    contextOf(canvas).drawImage(image, x, y, width, height, (side - width) >> 1, (side - height) >> 1, width, height);
  });
  return canvas;
}

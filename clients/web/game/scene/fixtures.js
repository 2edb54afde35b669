// A space's portals, doors and safe areas.

import { areaHolds, doorHolds } from "../../client/geometry.js";
import { roll } from "../art/chance.js";
import { css, GOLD, INK, STEEL, tone, WOOD } from "../art/colour.js";
import { Pixels, TILE } from "../art/pixels.js";
import { glow } from "./glow.js";

/**
 * @import { Area, Door } from "../../client/protocol.js"
 * @import { Bounds } from "./camera.js"
 */

const VIOLET = 0x9a6cff;
const SAFE = 0xc8f8ff;
/** How far a fixture's light or height may reach past its cells. */
const OVERHANG = 3 * TILE;

const LEAVES = { byHand: paintLeaf(true), worked: paintLeaf(false) };

/**
 * The part of an area that may show, in cells. It is empty if none does.
 * @type {(area: Area, bounds: Bounds) => Bounds}
 */
const visiblePart = ({ x, y, width, height }, { left, top, right, bottom }) => ({
  left: Math.max(x, Math.floor((left - OVERHANG) / TILE)),
  top: Math.max(y, Math.floor((top - OVERHANG) / TILE)),
  right: Math.min(x + width, Math.ceil((right + OVERHANG) / TILE)),
  bottom: Math.min(y + height, Math.ceil((bottom + OVERHANG) / TILE)),
});

/** @param {Bounds} part */
const isEmpty = ({ left, top, right, bottom }) => left >= right || top >= bottom;

/** @type {(context: CanvasRenderingContext2D, area: Area, bounds: Bounds, nowMs: number) => void} */
export function drawPortal(context, area, bounds, nowMs) {
  if (isEmpty(visiblePart(area, bounds))) return;
  const [radiusX, radiusY] = [(area.width * TILE) / 2, (area.height * TILE) / 2];
  const [x, y] = [area.x * TILE + radiusX, area.y * TILE + radiusY];
  context.fillStyle = "#1a1038";
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  context.fill();
  for (let ring = 1; ring <= 8; ring++) {
    const [size, start] = [ring / 8, ((nowMs / (250 + ring * 90)) % (2 * Math.PI)) + ring * 2.1];
    Object.assign(context, { strokeStyle: css(tone(VIOLET, 0.8 - size * 0.8)), lineWidth: 1.5 });
    context.beginPath();
    context.ellipse(x, y, radiusX * size, radiusY * size, 0, start, start + (ring === 8 ? 7 : 3.6));
    context.stroke();
  }
  glow(context, { x, y }, Math.min(radiusX, radiusY) + OVERHANG * 0.8, VIOLET, 0.7);
  for (let mote = 0; mote < 18; mote++) {
    const risen = (nowMs / 1800 + roll(mote, 0)) % 1;
    context.fillStyle = css(0xe6d8ff, 1 - risen);
    context.fillRect(x + (roll(mote, 1) - 0.5) * radiusX * 1.7, y + (roll(mote, 2) - 0.5) * radiusY - risen * 30, 1, 3);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Door} door
 * @param {Bounds} bounds
 * @param {number} openness From 0 to 1. It sinks into its sill.
 */
export function drawDoor(context, door, bounds, openness) {
  const { area, byHand } = door;
  if (!area) return;
  const [part, leaf] = [visiblePart(area, bounds), byHand ? LEAVES.byHand : LEAVES.worked];
  const shown = Math.round(leaf.height - openness * (leaf.height - 4));
  for (let row = part.top; row < part.bottom; row++) {
    for (let column = part.left; column < part.right; column++) {
      if (!doorHolds(door, column, row)) continue;
      context.drawImage(leaf.image, 0, 0, TILE, shown, column * TILE, (row + 1) * TILE - shown, TILE, shown);
    }
  }
}

/**
 * A dashed line round the safe cells, for a map whose own art does not know of them.
 * @type {(context: CanvasRenderingContext2D, areas: Area[], bounds: Bounds) => void}
 */
export function drawSafeEdges(context, areas, bounds) {
  const near = areas.filter((area) => !isEmpty(visiblePart(area, bounds)));
  /** @type {(column: number, row: number, across: number, down: number) => void} */
  const dash = (column, row, across, down) => {
    if (near.some((area) => areaHolds(area, column + across, row + down))) return;
    const [x, y] = [column * TILE + 8 + across * 7, row * TILE + 8 + down * 7];
    const [width, height] = across ? [1, 10] : [10, 1];
    context.fillStyle = css(INK, 0.4);
    context.fillRect(x - width / 2 - 0.5, y - height / 2 - 0.5, width + 1, height + 1);
    context.fillStyle = css(SAFE, 0.9);
    context.fillRect(x - width / 2, y - height / 2, width, height);
  };
  for (const area of near) {
    const { left, top, right, bottom } = visiblePart(area, bounds);
    for (let column = left; column < right; column++) {
      dash(column, top, 0, -1);
      dash(column, bottom - 1, 0, 1);
    }
    for (let row = top; row < bottom; row++) {
      dash(left, row, -1, 0);
      dash(right - 1, row, 1, 0);
    }
  }
}

/** @param {boolean} isWooden */
function paintLeaf(isWooden) {
  const [art, iron] = [new Pixels({ left: 0, top: 0, width: TILE, height: 22 }), tone(STEEL, -0.5)];
  for (let x = 0; x < TILE; x += 4) art.block(isWooden ? x : x + 1, 0, isWooden ? 4 : 2, 22, isWooden ? WOOD : iron);
  for (const y of [0, 8, 17]) art.block(0, y, TILE, 3, iron);
  if (isWooden) art.ball(8, 14, 2, 2, GOLD);
  return art;
}

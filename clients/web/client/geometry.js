// Positions are in 1/256 of a cell: x runs along a row, y down the rows. Angles are degrees from +x toward +y.

/** @typedef {{x: number, y: number}} Point */

export const CELL = 256;

/** @type {(position: Point) => Point} */
export const cellOf = ({ x, y }) => ({ x: Math.floor(x / CELL), y: Math.floor(y / CELL) });

/** @type {(cell: Point) => Point} */
export const centreOf = ({ x, y }) => ({ x: x * CELL + CELL / 2, y: y * CELL + CELL / 2 });

/** @type {(from: Point, to: Point) => number} */
export const facingToward = (from, to) =>
  (Math.round((Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI) + 360) % 360;

/**
 * From cell to cell on the longer axis, which is how the game counts every range.
 * @type {(from: Point, to: Point) => number}
 */
export function rangeCells(from, to) {
  const [a, b] = [cellOf(from), cellOf(to)];
  return Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));
}

/** @type {(area: import("./protocol.js").Area | undefined, x: number, y: number) => boolean} */
export const areaHolds = (area, x, y) =>
  area !== undefined && x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;

/** @type {(door: import("./protocol.js").Door, x: number, y: number) => boolean} */
export const doorHolds = ({ area, parts }, x, y) =>
  parts?.length ? parts.some((part) => areaHolds(part, x, y)) : areaHolds(area, x, y);

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

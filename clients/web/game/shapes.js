// The manifest lists a portal or a safe area that is no rectangle row by row.

/** @import { Area } from "../client/protocol.js" */

/**
 * For each area, the box around the shape that it is a row of. The rows of one shape get the same object.
 * @param {Area[]} areas
 * @returns {Area[]}
 */
export function boxesOf(areas) {
  /** @type {Area[]} */
  const boxes = [];
  for (const [index, area] of areas.entries()) {
    const box = boxes.at(-1);
    if (box && area.height === 1 && areas[index - 1].height === 1 && touches(box, area)) {
      const right = Math.max(box.x + box.width, area.x + area.width);
      box.x = Math.min(box.x, area.x);
      Object.assign(box, { width: right - box.x, height: Math.max(box.height, area.y + 1 - box.y) });
      boxes.push(box);
    } else boxes.push({ ...area });
  }
  return boxes;
}

/** @type {(box: Area, row: Area) => boolean} */
const touches = (box, row) =>
  row.y >= box.y && row.y <= box.y + box.height && row.x <= box.x + box.width && box.x <= row.x + row.width;

import assert from "node:assert/strict";
import test from "node:test";
import { boxesOf } from "../game/shapes.js";

test("the rows of a shape share its box, and other areas keep their own", () => {
  /** @type {(x: number, y: number, width: number) => import("../client/protocol.js").Area} */
  const row = (x, y, width) => ({ x, y, width, height: 1 });
  const [diamond, square] = [
    { x: 0, y: 0, width: 3, height: 3 },
    { x: 0, y: 3, width: 2, height: 2 },
  ];
  const boxes = boxesOf([row(1, 0, 1), row(0, 1, 3), row(1, 2, 1), square, row(9, 5, 1)]);
  assert.deepEqual(boxes, [diamond, diamond, diamond, square, row(9, 5, 1)]);
  assert.equal(new Set(boxes).size, 3);
});

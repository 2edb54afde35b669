// What is in each cell of a space.

import { areaHolds, clamp } from "../../client/index.js";
import { Cache } from "../art/cache.js";
import { matching } from "../art/words.js";
import { boxesOf } from "../shapes.js";
import { isIndoors, Kind, REGION, Survey } from "./survey.js";

/**
 * @import { Grid } from "../../client/index.js"
 * @import { Area } from "../../client/protocol.js"
 */

const UNDERGROUND = "dungeon crypt barrow tomb cave cavern cellar mine sewer vault";

export class Land {
  /** @type {Cache<number, Survey>} */
  #surveys = new Cache(9);

  /**
   * @param {Grid} grid
   * @param {Area[]} safeAreas
   * @param {string} key Of the space.
   */
  constructor(grid, safeAreas, key = "") {
    this.key = key;
    this.grid = grid;
    this.safeAreas = safeAreas;
    this.safeBoxes = boxesOf(safeAreas);
    this.isIndoors = matching([[UNDERGROUND, true]], key) ?? isIndoors(grid);
  }

  /** @type {(grid: Grid, safeAreas: Area[], key: string) => boolean} */
  isOf(grid, safeAreas, key) {
    if (grid !== this.grid || key !== this.key) return false;
    return safeAreas === this.safeAreas || JSON.stringify(safeAreas) === JSON.stringify(this.safeAreas);
  }

  /** @type {(x: number, y: number) => number} */
  kindAt(x, y) {
    if (this.isIndoors) return this.grid.isWalkable(x, y) ? Kind.FLOOR : Kind.WALL;
    const [column, row] = [clamp(x, 0, this.grid.width - 1), clamp(y, 0, this.grid.height - 1)];
    const kind = this.#surveyOf(column, row).kindAt(column, row);
    // Beyond the map, rivers run on and the rest is forest.
    return (column === x && row === y) || kind === Kind.WATER ? kind : Kind.TREE;
  }

  /** @type {(x: number, y: number) => number} */
  styleAt(x, y) {
    return this.isIndoors ? 0 : this.#surveyOf(x, y).styleAt(x, y);
  }

  /** @type {(x: number, y: number) => Area | undefined} */
  safeAreaAt(x, y) {
    return this.safeBoxes[this.safeAreas.findIndex((area) => areaHolds(area, x, y))];
  }

  /** @type {(x: number, y: number) => Survey} */
  #surveyOf(x, y) {
    const [left, top] = [x - (x % REGION), y - (y % REGION)];
    return this.#surveys.get(top * REGION + left / REGION, () => new Survey(this.grid, left, top));
  }
}

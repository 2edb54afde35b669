// Keeps the present space's own scenery loaded, through portals and reloads.

import { toHex } from "../../client/assets.js";
import { ClientError } from "../../client/index.js";
import { TiledTerrain } from "./tiled.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Space } from "../../client/protocol.js"
 */

/** So long the ground stays dark for a download, so that the game's own art does not flash up first. */
const PATIENCE_MS = 1500;

export class SceneryLoader {
  /** @type {Space | undefined} */
  #space;
  /** The hash of the scenery that is shown or on its way, in hex. */
  #name = "";
  #darkUntilMs = 0;
  /**
   * After a reload, the old one stays until the new one has come.
   * @type {TiledTerrain | undefined}
   */
  terrain;

  /** @type {(content: Content, space: Space, nowMs: number) => void} */
  follow(content, space, nowMs) {
    if (space === this.#space) return;
    const [name, hasMoved] = [toHex(space.sceneryHash), space.key !== this.#space?.key];
    this.#space = space;
    if (name === this.#name) return;
    this.#name = name;
    if (hasMoved) [this.terrain, this.#darkUntilMs] = [undefined, name ? nowMs + PATIENCE_MS : 0];
    this.#load(content, space, name);
  }

  /** @param {number} nowMs */
  isAwaited(nowMs) {
    return nowMs < this.#darkUntilMs;
  }

  /** @type {(content: Content, space: Space, name: string) => Promise<void>} */
  async #load(content, space, name) {
    const terrain = await TiledTerrain.load(content, space).catch((error) => {
      if (!(error instanceof ClientError)) throw error;
      console.warn(`cannot show the map of ${space.key}: ${error}`);
      return undefined;
    });
    if (name !== this.#name) return;
    [this.terrain, this.#darkUntilMs] = [terrain, 0];
    // The next reload tries again.
    if (!terrain) this.#name = "";
  }
}

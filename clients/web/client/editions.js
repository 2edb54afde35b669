// Keeps a view's content the same as its gateway's, through reloads and resumes.

import { download, toHex } from "./assets.js";
import { Content } from "./content.js";
import { Refused } from "./errors.js";
import { Refusal } from "./protocol.js";

/**
 * @import { Grid } from "./grid.js"
 * @import { AssetChunk, FetchAsset } from "./protocol.js"
 * @import { View } from "./view.js"
 *
 * @typedef {object} Handlers
 * @property {(request: FetchAsset, isWanted: () => boolean) => Promise<AssetChunk>} fetchChunk
 * @property {(cause: Error) => void} onFailure The view has content, and its replacement could not be fetched.
 */

/** After a fetch is refused for its rate. A gateway allows a few more chunks each second. */
const RATE_PAUSE_MS = 1000;

export class Editions {
  #view;
  #handlers;
  /**
   * The hash of the manifest that the gateway last named.
   * @type {Uint8Array}
   */
  #offered = new Uint8Array();
  #language = "";
  /** Names the view's content, as `#wanted` does. */
  #held = "";
  /** @type {Map<string, Grid>} */
  #grids = new Map();
  /** @type {Promise<Content> | undefined} */
  #fetching;
  /**
   * Ends when all art that was asked for has come. It comes one asset at a time, so other requests get their turn.
   * @type {Promise<unknown>}
   */
  #lastAsset = Promise.resolve();

  /**
   * @param {View} view
   * @param {Handlers} handlers
   */
  constructor(view, handlers) {
    this.#view = view;
    this.#handlers = handlers;
  }

  /**
   * Notes what the gateway serves now. Once there is content, it is brought up to date.
   * @param {Uint8Array} hash
   */
  offer(hash) {
    this.#offered = hash;
    this.#refresh();
  }

  /** @param {string} tag */
  setLanguage(tag) {
    this.#language = tag;
    this.#refresh();
  }

  get #wanted() {
    return `${toHex(this.#offered)} ${this.#language}`;
  }

  #refresh() {
    // `onFailure` reports a failure, once for all the offers that share the attempt.
    if (this.#view.content) this.fetch().catch(() => {});
  }

  /** The gateway's content, which the view then has too. */
  async fetch() {
    if (this.#view.content && this.#held === this.#wanted) return this.#view.content;
    this.#fetching ??= this.#catchUp();
    return this.#fetching;
  }

  async #catchUp() {
    try {
      for (;;) {
        const [hash, wanted] = [this.#offered, this.#wanted];
        const content = await this.#download(hash).catch((error) => {
          // If the gateway has named its content since, this download may have been needless.
          if (hash !== this.#offered) return;
          if (this.#view.content) this.#handlers.onFailure(error);
          throw error;
        });
        if (this.#view.content && this.#held === this.#wanted) return this.#view.content;
        if (!content || wanted !== this.#wanted) continue;
        this.#held = wanted;
        this.#view.takeContent(content);
        return content;
      }
    } finally {
      this.#fetching = undefined;
    }
  }

  /** @param {Uint8Array} hash Of a manifest. */
  #download(hash) {
    // An overtaken download keeps only its own maps, so put back those that the view has.
    const { content } = this.#view;
    for (const { key, mapHash } of content?.manifest.spaces ?? []) {
      this.#grids.set(toHex(mapHash), /** @type {Grid} */ (content?.grids.get(key)));
    }
    const isWanted = () => toHex(hash) === toHex(this.#offered);
    return Content.fetch(hash, (request) => this.#fetchChunk(request, isWanted), this.#grids, {
      language: this.#language,
      fetchAsset: (asset) => this.#fetchAsset(asset),
    });
  }

  /** @param {Uint8Array} hash */
  #fetchAsset(hash) {
    const bytes = this.#lastAsset.then(() => download(hash, (request) => this.#fetchChunk(request, () => true)));
    this.#lastAsset = bytes.catch(() => {});
    return bytes;
  }

  /**
   * @param {FetchAsset} request
   * @param {() => boolean} isWanted
   */
  async #fetchChunk(request, isWanted) {
    for (;;) {
      try {
        return await this.#handlers.fetchChunk(request, isWanted);
      } catch (error) {
        if (!(error instanceof Refused && error.reason === Refusal.TOO_MANY_ATTEMPTS)) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, RATE_PAUSE_MS));
    }
  }
}

// A world's maps, public game data and texts, and the way to its art.

import { download, toHex } from "./assets.js";
import { decode } from "./codec.js";
import { ClientError } from "./errors.js";
import { Grid } from "./grid.js";
import { languagesFor, Translation } from "./texts.js";

/**
 * @import { FetchChunk } from "./assets.js"
 * @import { Manifest, Space, Texts } from "./protocol.js"
 * @import { Entry } from "./texts.js"
 * @typedef {(hash: Uint8Array) => Promise<Uint8Array<ArrayBuffer>>} FetchBytes
 */

/** @type {<T extends {key: string}>(list: T[]) => ReadonlyMap<string, T>} */
const byKey = (list) => new Map(list.map((entry) => [entry.key, entry]));

/** @type {FetchBytes} */
const fetchNothing = () => Promise.reject(new ClientError("this content came from no gateway"));

export class Content {
  #translation;

  /**
   * @param {Manifest} manifest
   * @param {ReadonlyMap<string, Grid>} grids By the key of their space.
   * @param {{texts?: Texts[], fetchAsset?: FetchBytes}} options
   */
  constructor(manifest, grids, { texts = [], fetchAsset = fetchNothing } = {}) {
    this.manifest = manifest;
    this.grids = grids;
    this.spaces = byKey(manifest.spaces);
    this.archetypes = byKey(manifest.archetypes);
    this.skills = byKey(manifest.skills);
    this.items = byKey(manifest.items);
    this.buffs = byKey(manifest.buffs);
    this.stats = byKey(manifest.stats);
    this.factions = byKey(manifest.factions);
    /** Downloads what a hash in the manifest names, such as the image of an icon. Nothing is kept. */
    this.fetchAsset = fetchAsset;
    this.#translation = new Translation(manifest, texts);
  }

  /**
   * @param {Uint8Array} hash Of the manifest.
   * @param {FetchChunk} fetchChunk
   * @param {Map<string, Grid>} held By hash, in hex. These are not fetched again. It is left with this content's.
   * @param {{language: string, fetchAsset: FetchBytes}} options
   */
  static async fetch(hash, fetchChunk, held, { language, fetchAsset }) {
    const manifest = decode("Manifest", await download(hash, fetchChunk));
    const names = new Set(manifest.spaces.map(({ mapHash }) => toHex(mapHash)));
    for (const name of held.keys()) if (!names.has(name)) held.delete(name);
    const grids = new Map();
    for (const { key, mapHash } of manifest.spaces) {
      const name = toHex(mapHash);
      if (!held.has(name)) held.set(name, new Grid(decode("Map", await download(mapHash, fetchChunk))));
      grids.set(key, held.get(name));
    }
    const texts = [];
    for (const { textsHash } of languagesFor(manifest.languages, language)) {
      texts.push(decode("Texts", await download(textsHash, fetchChunk)));
    }
    return new Content(manifest, grids, { texts, fetchAsset });
  }

  /** Those into which the world's texts are translated. */
  get languages() {
    return this.manifest.languages;
  }

  /** In the client's language, like the next three. */
  get worldName() {
    return this.#translation.world;
  }

  /** @param {Entry} entry One of this content's. */
  nameOf(entry) {
    return this.#translation.nameOf(entry);
  }

  /** @param {Entry} entry One of this content's. */
  descriptionOf(entry) {
    return this.#translation.descriptionOf(entry);
  }

  /** @param {string} text As a script sent it. It stays as it is if no phrase fits. */
  translate(text) {
    return this.#translation.translate(text);
  }

  /** @param {string} path From the world's `assets/`. */
  async fetchFile(path) {
    const file = this.manifest.files.find((it) => it.path === path);
    if (!file) throw new ClientError(`the world has no file assets/${path}`);
    return this.fetchAsset(file.hash);
  }

  /**
   * What its Tiled map shows, if it has art of its own.
   * @param {Space} space
   */
  async fetchScenery({ sceneryHash }) {
    return sceneryHash.length > 0 ? decode("Scenery", await this.fetchAsset(sceneryHash)) : undefined;
  }
}

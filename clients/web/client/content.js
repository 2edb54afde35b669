// A world's maps and public game data, and the checked download of its assets.

import { decode } from "./codec.js";
import { ClientError } from "./errors.js";
import { Grid } from "./grid.js";

/**
 * @import { AssetChunk, FetchAsset, Manifest } from "./protocol.js"
 * @typedef {(request: FetchAsset) => Promise<AssetChunk>} FetchChunk
 */

const ASSET_MIB_MAX = 256;

/** @type {<T extends {key: string}>(list: T[]) => ReadonlyMap<string, T>} */
const byKey = (list) => new Map(list.map((entry) => [entry.key, entry]));

/** @param {Uint8Array} bytes */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Content {
  /**
   * @param {Manifest} manifest
   * @param {ReadonlyMap<string, Grid>} grids By the key of their space.
   */
  constructor(manifest, grids) {
    this.manifest = manifest;
    this.grids = grids;
    this.spaces = byKey(manifest.spaces);
    this.archetypes = byKey(manifest.archetypes);
    this.skills = byKey(manifest.skills);
    this.items = byKey(manifest.items);
    this.buffs = byKey(manifest.buffs);
    this.stats = byKey(manifest.stats);
    this.factions = byKey(manifest.factions);
  }

  /**
   * @param {Uint8Array} hash Of the manifest.
   * @param {FetchChunk} fetchChunk
   * @param {Map<string, Grid>} held By hash, in hex. These are not fetched again. It is left with this content's.
   */
  static async fetch(hash, fetchChunk, held) {
    const manifest = decode("Manifest", await download(hash, fetchChunk));
    const names = new Set(manifest.spaces.map(({ mapHash }) => toHex(mapHash)));
    for (const name of held.keys()) if (!names.has(name)) held.delete(name);
    const grids = new Map();
    for (const { key, mapHash } of manifest.spaces) {
      const name = toHex(mapHash);
      if (!held.has(name)) held.set(name, new Grid(decode("Map", await download(mapHash, fetchChunk))));
      grids.set(key, held.get(name));
    }
    return new Content(manifest, grids);
  }
}

/**
 * @param {Uint8Array} hash
 * @param {FetchChunk} fetchChunk
 */
async function download(hash, fetchChunk) {
  /** @param {string} fault */
  const bad = (fault) => new ClientError(`the gateway sent an asset that ${fault}`);
  let bytes;
  let filled = 0;
  do {
    const { offset, totalBytes, data } = await fetchChunk({ hash, offset: BigInt(filled) });
    if (totalBytes > ASSET_MIB_MAX * 2 ** 20) throw bad(`is over the limit of ${ASSET_MIB_MAX} MiB`);
    bytes ??= new Uint8Array(Number(totalBytes));
    const advances = filled + data.length <= bytes.length && (data.length > 0 || bytes.length === 0);
    if (offset !== BigInt(filled) || !advances) throw bad("has a chunk out of place");
    bytes.set(data, filled);
    filled += data.length;
  } while (filled < bytes.length);
  // A page that came over plain HTTP from another machine has no digests.
  const digest = await crypto.subtle?.digest("SHA-256", bytes);
  if (digest && toHex(new Uint8Array(digest)) !== toHex(hash)) throw bad("does not match its hash");
  return bytes;
}

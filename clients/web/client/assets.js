// The checked download of a world's assets.

import { ClientError } from "./errors.js";

/**
 * @import { AssetChunk, FetchAsset } from "./protocol.js"
 * @typedef {(request: FetchAsset) => Promise<AssetChunk>} FetchChunk
 */

const ASSET_MIB_MAX = 256;

/** @param {Uint8Array} bytes */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {Uint8Array} hash
 * @param {FetchChunk} fetchChunk
 */
export async function download(hash, fetchChunk) {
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

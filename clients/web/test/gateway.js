// A scripted gateway, behind sockets that touch no network.

import { createHash } from "node:crypto";
import { decode, encode } from "../client/codec.js";
import { Client, Refusal } from "../client/index.js";
import { mapOf } from "./fixtures.js";

/**
 * @import { Draft } from "../client/codec.js"
 * @import { ClientEnvelope, Door, ServerMessage } from "../client/protocol.js"
 */

/** @type {(bytes: Uint8Array) => Uint8Array} */
const hashOf = (bytes) => Uint8Array.from(createHash("sha256").update(bytes).digest());

/**
 * A world's manifest, and then its maps.
 * @param {string} world
 * @param {Record<string, string[]>} maps The rows of each space.
 * @param {Draft<Door>[]} doors Of each.
 */
export function assetsOf(world, maps, doors = []) {
  const drawn = Object.values(maps).map((rows) => encode("Map", mapOf(rows)));
  const spaces = Object.keys(maps).map((key, index) => ({ key, mapHash: hashOf(drawn[index]), doors }));
  return [encode("Manifest", { world, spaces }), ...drawn].map((bytes) => ({ hash: hashOf(bytes), bytes }));
}

export const PIT = ["....", "...."];
const CHUNK_BYTES = 16;
/** Beyond what a double holds. */
export const YOU = 2n ** 63n + 1n;

/** Lets promises settle. It needs no timer, so it works while they are mocked. */
export const settle = () => new Promise((resolve) => /** @type {any} */ (globalThis).setImmediate(resolve));

export class Socket {
  OPEN = 1;
  readyState = 1;
  bufferedAmount = 0;
  /** @type {ClientEnvelope[]} */
  received = [];
  /** @type {(event: {data: ArrayBufferLike | string}) => void} */
  onmessage = () => {};
  onclose = () => {};
  assets = assetsOf("Pit", { pit: PIT });

  /** @param {string} url */
  constructor(url) {
    this.url = url;
  }

  get commands() {
    return this.received.flatMap(({ command }) => command ?? []);
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    const request = decode("ClientEnvelope", bytes);
    this.received.push(request);
    queueMicrotask(() => this.answer(request));
  }

  close() {
    this.readyState = 3;
  }

  /** @param {Draft<ServerMessage>[]} messages */
  tell(...messages) {
    this.onmessage({ data: encode("ServerEnvelope", { messages }).buffer });
  }

  greet(changes = {}) {
    this.tell({ welcome: { protocolVersion: 1, contentHash: this.assets[0].hash, timeMs: 5000, ...changes } });
  }

  /** @param {ReturnType<typeof assetsOf>} assets */
  reload(assets) {
    this.assets = assets;
    this.tell({ contentChanged: { contentHash: assets[0].hash } });
  }

  admit() {
    const resume = { token: Uint8Array.of(7) };
    const enter = { entity: YOU, motion: { start: { x: 128, y: 128 } } };
    this.tell({ entered: { resume } }, { viewReset: { you: YOU, space: "pit" } }, { enter }, { viewComplete: {} });
  }

  /** @param {ClientEnvelope} request */
  answer({ logIn, fetchAsset, enterWorld }) {
    if (logIn) this.tell({ loggedIn: {} });
    if (enterWorld) this.admit();
    const bytes = this.assets.find(({ hash }) => String(hash) === String(fetchAsset?.hash))?.bytes;
    if (!fetchAsset) return;
    if (!bytes) return this.tell({ refused: { reason: Refusal.NO_SUCH_ASSET } });
    const data = bytes.slice(Number(fetchAsset.offset)).slice(0, CHUNK_BYTES);
    this.tell({ assetChunk: { ...fetchAsset, totalBytes: BigInt(bytes.length), data } });
  }
}

/**
 * A client that has logged in, on a clock that only `pass` moves.
 * @param {any} context The test's.
 */
export async function loggedIn(context, urls = ["a"]) {
  context.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  /** @type {Socket[]} */
  const sockets = [];
  let nowMs = 0;
  /** @type {(url: string) => any} */
  const openSocket = (url) => sockets[sockets.push(new Socket(url)) - 1];
  const connecting = Client.connect(urls, { openSocket, localMs: () => nowMs });
  sockets[0].greet();
  const client = await connecting;
  await client.logInAsGuest("Ada");
  /** @type {string[]} */
  const events = [];
  for (const name of /** @type {const} */ (["reconnecting", "resumed", "end"]))
    client.on(name, () => events.push(name));
  /** @type {(ms: number, timerMs?: number) => void} */
  const pass = (ms, timerMs = ms) => {
    nowMs += ms;
    context.mock.timers.tick(timerMs);
  };
  return { client, sockets, events, pass };
}

/** @param {any} context The test's. */
export async function inTheWorld(context, urls = ["a"]) {
  const scene = await loggedIn(context, urls);
  await scene.client.enterWorld();
  return scene;
}

// Cluster time, from pings.

import { clamp } from "./geometry.js";

/** These go one after the other, and so share the writes of logging in. */
const FIRST_PINGS = 4;
/** Rare, since each pong may cost the gateway a write. */
const PING_INTERVAL_MS = 30_000;
/** The quickest of this many round trips is believed, since it had the least room for queueing. */
const SAMPLES_KEPT = 8;
/** A correction runs at most 1 ms in this many, too slowly to see in a walk. */
const SLEW_DIVISOR = 20;
/** A page's clock stands still while its device sleeps. Found to be this far behind, it starts afresh. */
const SLEPT_MS = 1000;

export class Clock {
  /** @type {{roundTripMs: number, offsetMs: number}[]} */
  #samples = [];
  #slew = { startMs: 0, fromMs: 0, toMs: 0 };
  /** @type {number | undefined} */
  #awaitedMs;
  #nextPingMs = 0;
  /** Half of the round trip that is believed. */
  latencyMs = 0;

  /** @param {number} localMs */
  clusterMs(localMs) {
    return localMs + this.#offsetAt(localMs);
  }

  /**
   * The ping to send, if one is due.
   * @param {number} localMs
   */
  pollPing(localMs) {
    if (localMs < this.#nextPingMs) return undefined;
    this.#nextPingMs = localMs + PING_INTERVAL_MS;
    this.#awaitedMs = localMs;
    return { sentMs: localMs };
  }

  /**
   * Takes a new connection's first time, whose age is unknown, to go by until there is a better one.
   * @param {number} localMs
   * @param {number} clusterMs
   */
  handleWelcome(localMs, clusterMs) {
    this.#forgetIfSlept(localMs, clusterMs);
    if (this.#samples.length === 0) this.#slew = { startMs: 0, fromMs: clusterMs - localMs, toMs: clusterMs - localMs };
    // One of the first pings may have been lost with the last connection.
    if (this.#samples.length < FIRST_PINGS) this.#nextPingMs = localMs;
  }

  /**
   * @param {number} localMs
   * @param {import("./protocol.js").Pong} pong
   */
  handlePong(localMs, { pingSentMs, receivedMs, sentMs }) {
    if (pingSentMs !== this.#awaitedMs) return;
    this.#awaitedMs = undefined;
    this.#forgetIfSlept(localMs, sentMs);
    const isSettled = this.#samples.length >= FIRST_PINGS;
    const roundTripMs = Math.max(localMs - pingSentMs - Math.max(sentMs - receivedMs, 0), 0);
    const sample = { roundTripMs, offsetMs: sentMs + Math.floor(roundTripMs / 2) - localMs };
    this.#samples = [...this.#samples, sample].slice(-SAMPLES_KEPT);
    const quickest = this.#samples.reduce((best, next) => (next.roundTripMs <= best.roundTripMs ? next : best));
    const toMs = quickest.offsetMs;
    this.#slew = { startMs: localMs, fromMs: isSettled ? this.#offsetAt(localMs) : toMs, toMs };
    this.latencyMs = Math.floor(quickest.roundTripMs / 2);
    if (this.#samples.length < FIRST_PINGS) this.#nextPingMs = localMs;
  }

  /**
   * @param {number} localMs
   * @param {number} pastClusterMs
   */
  #forgetIfSlept(localMs, pastClusterMs) {
    if (pastClusterMs - this.clusterMs(localMs) > SLEPT_MS) this.#samples = [];
  }

  /** @param {number} localMs */
  #offsetAt(localMs) {
    const { startMs, fromMs, toMs } = this.#slew;
    const most = Math.floor(Math.max(localMs - startMs, 0) / SLEW_DIVISOR);
    return fromMs + clamp(toMs - fromMs, -most, most);
  }
}

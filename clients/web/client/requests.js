// The requests other than commands. A refusal does not name its request, so they go one at a time.

import { ClientError, Refused } from "./errors.js";

/**
 * @import { ServerMessage } from "./protocol.js"
 * @typedef {{envelope: Uint8Array, reply: keyof ServerMessage, isWanted(): boolean,
 *   resolve(message: ServerMessage): void, reject(error: Error): void}} Open
 */

/** A further one fails without being sent. */
const OPEN_REQUESTS_MAX = 16;

export class Requests {
  /**
   * Oldest first.
   * @type {Open[]}
   */
  #open = [];
  #isFirstSent = false;

  /**
   * @param {Uint8Array} envelope
   * @param {keyof ServerMessage} reply
   * @param {() => boolean} isWanted Asked before each sending. If it gives false, the request fails unsent.
   * @returns {Promise<ServerMessage>}
   */
  record(envelope, reply, isWanted) {
    if (this.#open.length >= OPEN_REQUESTS_MAX) {
      throw new ClientError(`${OPEN_REQUESTS_MAX} requests are still to be answered`);
    }
    return new Promise((resolve, reject) => this.#open.push({ envelope, reply, isWanted, resolve, reject }));
  }

  /** The envelope to send now, if any. */
  poll() {
    if (this.#isFirstSent) return undefined;
    while (this.#open[0]?.isWanted() === false)
      this.#open.shift()?.reject(new ClientError("the request was withdrawn"));
    if (this.#open.length === 0) return undefined;
    this.#isFirstSent = true;
    return this.#open[0].envelope;
  }

  /** @param {ServerMessage} message Any. */
  handle(message) {
    const [first] = this.#open;
    if (!first || !(message.refused ?? message[first.reply])) return;
    this.#open.shift();
    this.#isFirstSent = false;
    if (message.refused) first.reject(new Refused(message.refused));
    else first.resolve(message);
  }

  /** The connection is lost, so the one that was sent must be sent again. */
  interrupt() {
    this.#isFirstSent = false;
  }

  /** @param {ClientError} cause */
  abandon(cause) {
    for (const open of this.#open.splice(0)) open.reject(cause);
  }
}

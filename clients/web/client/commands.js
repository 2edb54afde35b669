// The commands that await their results.

import { Rejected } from "./errors.js";
import { ResultCode } from "./protocol.js";

/**
 * @import { Command, CommandResult } from "./protocol.js"
 * @typedef {{command: Command, sentMs?: number, isInDoubt?: boolean, resolve(result: CommandResult): void,
 *   reject(error: Error): void}} Open
 */

/** Valuables and hand-offs wait for the database, so this must outlast a restart of that. */
const RESULT_TIMEOUT_MS = 60_000;
/** Beyond any gateway's own limit. A further command is rejected without being sent. */
const OPEN_COMMANDS_MAX = 1024;
/**
 * These are given without a look at the receipt, so they say nothing of a copy that was sent before.
 * @type {number[]}
 */
const BLIND_REFUSALS = [ResultCode.TOO_EARLY, ResultCode.TOO_MANY, ResultCode.NOT_IN_WORLD];
/** @type {number[]} */
const KNOWN_CODES = Object.values(ResultCode).filter((code) => code !== ResultCode.UNSPECIFIED);
/**
 * Only these are safe to send again. A script's transaction is made once too, but the script itself would run again.
 * @type {(keyof Command)[]}
 */
const VALUABLES = [
  "pickUp",
  "drop",
  "useItem",
  "equip",
  "unequip",
  "offerTrade",
  "acceptTrade",
  "cancelTrade",
  "invite",
  "answerInvitation",
  "leaveParty",
];

export class Commands {
  #lastNumber = 0n;
  /**
   * Oldest first. One with no `sentMs` waits for the session to be resumed.
   * @type {Map<bigint, Open>}
   */
  #open = new Map();

  nextNumber() {
    if (this.#open.size >= OPEN_COMMANDS_MAX) throw new Rejected(ResultCode.TOO_MANY);
    return ++this.#lastNumber;
  }

  /**
   * @param {Command} command
   * @param {number | undefined} sentMs
   * @returns {Promise<CommandResult>}
   */
  record(command, sentMs) {
    return new Promise((resolve, reject) => this.#open.set(command.number, { command, sentMs, resolve, reject }));
  }

  /** @param {CommandResult} result */
  close(result) {
    const open = this.#open.get(result.number);
    this.#open.delete(result.number);
    const { code } = result;
    const isUnknown = !KNOWN_CODES.includes(code) || (open?.isInDoubt && BLIND_REFUSALS.includes(code));
    if (code === ResultCode.OK || code === ResultCode.CORRECTED) open?.resolve(result);
    else open?.reject(new Rejected(isUnknown ? ResultCode.INTERRUPTED : code));
  }

  /** The connection is lost. Ends those that may have been applied and must not be applied twice, and holds the rest. */
  interrupt() {
    for (const [number, open] of this.#open) {
      if (open.sentMs === undefined) continue;
      const isRepeatable = open.command.operation !== 0n && VALUABLES.some((action) => open.command[action]);
      if (!isRepeatable) this.close({ number, code: ResultCode.INTERRUPTED });
      open.isInDoubt = true;
      open.sentMs = undefined;
    }
  }

  /**
   * The session is resumed: gives the commands that were held, to be sent now.
   * @param {number} nowMs
   */
  release(nowMs) {
    for (const open of this.#open.values()) open.sentMs = nowMs;
    return Array.from(this.#open.values(), (open) => open.command);
  }

  /** @param {number} nowMs */
  expire(nowMs) {
    for (const [number, { sentMs = nowMs }] of this.#open) {
      if (nowMs - sentMs >= RESULT_TIMEOUT_MS) this.close({ number, code: ResultCode.INTERRUPTED });
    }
  }

  /** @param {Error} cause */
  abandon(cause) {
    for (const open of this.#open.values()) open.reject(cause);
    this.#open.clear();
  }
}

// A client's side of the protocol, over one connection after another.

import { Clock } from "./clock.js";
import { Commands } from "./commands.js";
import { Editions } from "./editions.js";
import { Emitter } from "./emitter.js";
import { ClientError, Disconnected, Refused } from "./errors.js";
import { enclose, Link } from "./link.js";
import { ResultCode } from "./protocol.js";
import { Requests } from "./requests.js";
import { Smoothing } from "./smoothing.js";
import { View } from "./view.js";

/**
 * @import { Draft } from "./codec.js"
 * @import * as wire from "./protocol.js"
 *
 * @typedef {object} SessionEvents
 * @property {[line: wire.ChatLine]} chat
 * @property {[place: number]} queued A log-in waits its turn.
 * @property {[cause: ClientError]} reconnecting Commands wait until `resumed`.
 * @property {[]} resumed
 * @property {[cause: Error]} contentFailed After a reload, the gateway did not give the content that it named. Play
 *   goes on with the old content, and the next reload or resume brings another attempt.
 * @property {[cause: ClientError]} end Nothing follows, and every call fails with the cause.
 *
 * @typedef {import("./view.js").ViewEvents & SessionEvents} Events
 *
 * @typedef {object} Options
 * @property {number} [resumeTimeoutMs] How long to try to resume: 30 s unless given, and 0 for not at all.
 * @property {(url: string) => WebSocket} [openSocket] In place of the global `WebSocket`.
 * @property {() => number} [localMs] In place of `performance.now`.
 */

const PROTOCOL_VERSION = 1;
/** The pause doubles with each round of all the gateways, so a dead one hardly delays the next. */
const PAUSE_FIRST_MS = 50;
const PAUSE_MAX_MS = 1000;

export class Session {
  #urls;
  #options;
  #attempts = 0;
  #isGreeted = false;
  /** @type {Link | undefined} */
  #link;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #redial;
  #commands = new Commands();
  #requests = new Requests();
  /** @type {Set<{isReply(message: wire.ServerMessage): boolean, resolve: Function, reject: Function}>} */
  #waiters = new Set();
  /**
   * From the loss of a connection until the view is whole again on another.
   * @type {{sinceMs: number, attempts: number} | undefined}
   */
  #away;
  /** @type {ClientError | undefined} */
  #ended;
  /**
   * The number of a log-out that was sent, and has not been turned down.
   * @type {bigint | undefined}
   */
  #logOut;

  /** @type {Emitter<Events>} */
  events = new Emitter();
  clock = new Clock();
  view = new View(/** @type {Function} */ (this.events.emit).bind(this.events));
  smoothing = new Smoothing(this.view, this.clock);
  editions = new Editions(this.view, {
    fetchChunk: (fetchAsset, isWanted) => this.request({ fetchAsset }, "assetChunk", isWanted),
    onFailure: (cause) => this.#ended || this.events.emit("contentFailed", cause),
  });
  /** @type {wire.ResumeToken | undefined} */
  resumeToken;

  /**
   * @param {string[]} urls
   * @param {Options} options
   */
  constructor(urls, { resumeTimeoutMs = 30_000, openSocket = (url) => new WebSocket(url), localMs }) {
    this.#urls = urls;
    this.#options = { resumeTimeoutMs, openSocket, localMs: localMs ?? (() => performance.now()) };
    this.events.on("enter", (entity) => this.smoothing.handleMotion(this.timeMs, entity));
    this.events.on("change", (entity, what) => what.motion && this.smoothing.handleMotion(this.timeMs, entity));
    this.#dial();
  }

  get timeMs() {
    return this.clock.clusterMs(this.#localMs);
  }

  get isResuming() {
    return this.#away !== undefined;
  }

  /**
   * The next message that fits, once it has been handled. The session's end fails it.
   * @param {(message: wire.ServerMessage) => boolean} isReply
   * @returns {Promise<wire.ServerMessage>}
   */
  next(isReply) {
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise((resolve, reject) => this.#waiters.add({ isReply, resolve, reject }));
  }

  /**
   * @template {keyof wire.ServerMessage} Reply
   * @param {Draft<wire.ClientEnvelope>} body
   * @param {Reply} reply
   * @param {() => boolean} isWanted Asked before each sending. If it gives false, the request fails unsent.
   */
  async request(body, reply, isWanted = () => true) {
    if (this.#ended) throw this.#ended;
    const answer = this.#requests.record(enclose(body), reply, isWanted);
    this.#sendRequest();
    const message = await answer;
    return /** @type {NonNullable<wire.ServerMessage[Reply]>} */ (message[reply]);
  }

  /**
   * @param {Omit<wire.Command, "number" | "operation">} action
   * @param {bigint} operation
   */
  async command(action, operation) {
    if (this.#ended) throw this.#ended;
    const command = { ...action, number: this.#commands.nextNumber(), operation };
    if (this.#away) {
      // What cannot be sent fails now, not once it is released.
      enclose({ command });
      return this.#commands.record(command, undefined);
    }
    this.#send({ command });
    this.smoothing.handleCommand(this.timeMs, command);
    return this.#commands.record(command, this.#localMs);
  }

  /** @param {ClientError} cause */
  end(cause) {
    if (this.#ended) return;
    [this.#ended, this.#away] = [cause, undefined];
    this.#link?.close();
    clearTimeout(this.#redial);
    this.#commands.abandon(cause);
    this.#requests.abandon(cause);
    for (const waiter of this.#waiters) waiter.reject(cause);
    this.#waiters.clear();
    this.events.emit("end", cause);
  }

  get #localMs() {
    return Math.floor(this.#options.localMs());
  }

  #dial() {
    this.#link = new Link(this.#options.openSocket(this.#urls[this.#attempts++ % this.#urls.length]), {
      onMessage: (message) => this.#handle(message),
      onCheck: () => this.#commands.expire(this.#localMs),
      onEnd: (cause) => this.#lose(cause),
    });
  }

  /** @param {Draft<wire.ClientEnvelope>} body */
  #send(body) {
    this.#link?.send(enclose(body));
    if (body.command?.logOut) this.#logOut = body.command.number;
  }

  #sendRequest() {
    const envelope = this.#away ? undefined : this.#requests.poll();
    if (envelope) this.#link?.send(envelope);
  }

  /** @param {wire.ServerMessage} message */
  #handle(message) {
    const { welcome, ping, pong, result, refused, disconnect } = message;
    if (welcome) this.#greet(welcome);
    else if (ping) this.#send({ pong: { pingSentMs: ping.sentMs } });
    else if (pong) this.clock.handlePong(this.#localMs, pong);
    else if (result) this.#settle(result);
    else if (refused && this.#away) return this.#lose(new Refused(refused));
    else if (disconnect) this.#lose(new Disconnected(disconnect));
    else if (message.chatLine) this.events.emit("chat", message.chatLine);
    else if (message.contentChanged) this.editions.offer(message.contentChanged.contentHash);
    else if (message.queued) this.events.emit("queued", message.queued.place);
    else this.view.apply(message);
    this.resumeToken = message.entered?.resume ?? message.resumeToken ?? this.resumeToken;
    for (const waiter of this.#waiters) {
      if (!waiter.isReply(message)) continue;
      this.#waiters.delete(waiter);
      waiter.resolve(message);
    }
    this.#requests.handle(message);
    if (this.#away && this.view.isComplete) this.#finishResuming();
    this.#sendRequest();
    // Pinging only when the gateway speaks needs no timer, which a page in the background would not get.
    const due = this.clock.pollPing(this.#localMs);
    if (due) this.#send({ ping: due });
  }

  /** @param {wire.Welcome} welcome */
  #greet({ protocolVersion, contentHash, timeMs }) {
    if (protocolVersion !== PROTOCOL_VERSION) {
      const versions = `protocol version ${protocolVersion}, and this client ${PROTOCOL_VERSION}`;
      return this.end(new ClientError(`the gateway speaks ${versions}`));
    }
    this.#isGreeted = true;
    this.clock.handleWelcome(this.#localMs, timeMs);
    this.#send({ hello: { protocolVersion } });
    if (this.#away) this.#send({ resume: { token: this.resumeToken?.token } });
    this.editions.offer(contentHash);
  }

  /** @param {wire.CommandResult} result */
  #settle(result) {
    if (result.number === this.#logOut && result.code !== ResultCode.OK) this.#logOut = undefined;
    this.smoothing.handleResult(this.timeMs, result);
    this.#commands.close(result);
  }

  /** @param {ClientError} cause */
  #lose(cause) {
    this.#link?.close();
    if (cause.isPassing && !this.#isGreeted && this.#attempts < this.#urls.length) return this.#dial();
    const [away, { resumeTimeoutMs }] = [this.#away ?? { sinceMs: this.#localMs, attempts: 0 }, this.#options];
    // A page in the background may get one timer a minute, so each gateway is tried however late it is.
    const rounds = Math.floor(away.attempts++ / this.#urls.length);
    const isHopeless = resumeTimeoutMs === 0 || (rounds > 0 && this.#localMs - away.sinceMs >= resumeTimeoutMs);
    if (!cause.isPassing || !this.resumeToken || this.#logOut || isHopeless) return this.end(cause);
    this.#commands.interrupt();
    this.#requests.interrupt();
    this.view.interrupt();
    // Jitter spreads those who were lost together.
    const pauseMs = Math.min(PAUSE_FIRST_MS * 2 ** rounds, PAUSE_MAX_MS) * (1 - Math.random() / 2);
    this.#redial = setTimeout(() => this.#dial(), pauseMs);
    if (this.#away) return;
    this.#away = away;
    this.events.emit("reconnecting", cause);
  }

  #finishResuming() {
    this.#away = undefined;
    for (const command of this.#commands.release(this.#localMs)) this.#send({ command });
    this.events.emit("resumed");
  }
}

// Runs the fixtures in which a whole client talks to a gateway: the clock, resuming and reloading.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { Client, Disconnected, DisconnectReason, Refusal, Refused, Rejected, ResultCode } from "../client/index.js";
import { cases, fromJson } from "./fixtures.js";
import { assetsOf, Socket, settle } from "./gateway.js";

/** @import { Content, Grid } from "../client/index.js" */

/** @type {(name: string, body: (context: any) => Promise<void>) => void} */
const scene = test;

/** Of a long wait, the timers get only this much, or the client would take the gateway for dead. */
const TIMER_MS_MAX = 2000;
/** A client sends this as its time when it only wants a sign of life. */
const PROBE_MS = 2 ** 52;

/** @type {(enumeration: Record<string, number>, value: number) => string} */
const nameOf = (enumeration, value) =>
  Object.keys(enumeration).find((it) => enumeration[it] === value) ?? "UNSPECIFIED";

/** @param {object} command */
const actionOf = (command) => Object.keys(command).find((key) => key !== "number" && key !== "operation") ?? "";

/** @param {unknown} cause */
function endOf(cause) {
  if (!(cause instanceof Refused || cause instanceof Disconnected)) return "ended";
  const reason =
    cause instanceof Refused
      ? `REFUSAL_${nameOf(Refusal, cause.reason)}`
      : `DISCONNECT_REASON_${nameOf(DisconnectReason, cause.reason)}`;
  return `ended ${reason}${cause.detail && `: ${cause.detail}`}`;
}

/** Answers nothing by itself. */
class QuietSocket extends Socket {
  /** @param {unknown} _request */
  answer(_request) {}
}

class Play {
  nowMs = 0;
  /** @type {QuietSocket[]} */
  dialled = [];
  /** @type {Map<string, {hash: Uint8Array, bytes: Uint8Array}>} */
  assets = new Map();
  /** @type {Map<string, any>} By action. */
  given = new Map();
  /** @type {Map<string, bigint>} By action. */
  numbers = new Map();
  lastNumber = 0n;
  offset = 0n;
  /** @type {any} */
  seen;
  /** @type {any} */
  socket;
  /** @type {any} */
  client;
  /** @type {unknown} */
  endedBy;

  /**
   * @param {any} context The test's.
   * @param {Record<string, string[]>} worlds
   */
  constructor(context, worlds) {
    this.timers = context.mock.timers;
    this.timers.enable({ apis: ["setTimeout", "setInterval"] });
    // The real one works on another thread, so nothing would say when a step is over.
    /** @type {(algorithm: string, bytes: Uint8Array) => Promise<Uint8Array>} */
    const digest = async (_, bytes) => createHash("sha256").update(bytes).digest();
    context.mock.method(crypto.subtle, "digest", digest);
    this.worlds = worlds;
    for (const [world, rows] of Object.entries(worlds)) {
      const assets = assetsOf(world, Object.fromEntries(rows.map((row, index) => [index, [row]])));
      for (const [index, name] of [world, ...rows].entries()) this.assets.set(name, assets[index]);
    }
    /** @type {(url: string) => any} */
    const openSocket = (url) => this.dialled[this.dialled.push(new QuietSocket(url)) - 1];
    Client.connect("a", { openSocket, localMs: () => this.nowMs }).then((client) => this.listen(client));
  }

  /** @param {Client} client */
  listen(client) {
    this.client = client;
    /** @param {string} event */
    const note = (event) => this.seen.events.push(event);
    client.on("reconnecting", () => note("lost"));
    client.on("resumed", () => note("resumed"));
    client.on("content", ({ manifest }) => note(`content ${manifest.world}`));
    client.on("contentFailed", () => note("content failed"));
    client.on("chat", ({ text }) => note(`chat ${text}`));
    client.on("enter", ({ id }) => note(`entered ${id}`));
    client.on("change", ({ id }, { motion }) => motion && note(`moved ${id}`));
    client.on("leave", ({ id }) => note(`left ${id}`));
    client.on("end", (cause) => {
      this.endedBy = cause;
      note(endOf(cause));
    });
  }

  /**
   * Gives what was observed.
   * @param {any} step
   */
  async take({ at, welcome, call, commands = [], messages, reload, serve, bytes, corrupt, admit, answer, lose }) {
    this.seen = { sent: [], pings: [], events: [], results: {} };
    if (at !== undefined) await this.pass(at);
    if (welcome) await this.accept(welcome);
    if (call === "logIn") this.client.logInAsGuest("Ada").catch(() => {});
    if (call === "fetchContent") this.client.fetchContent().catch(() => this.seen.events.push("content failed"));
    if (call === "enterWorld") this.client.enterWorld().catch(() => {});
    for (const command of commands) this.give(command);
    if (messages) await this.tell(...messages);
    if (reload) this.socket.tell({ contentChanged: this.served(reload) });
    if (serve) this.serve(serve, bytes, corrupt);
    if (admit) await this.admit(admit);
    for (const [action, code] of Object.entries(answer ?? {})) {
      await this.tell({ result: { number: String(this.numbers.get(action)), code } });
    }
    if (lose) this.socket.onclose();
    await settle();
    const received = this.socket.received.splice(0);
    if (this.isOpen) for (const envelope of received) this.hear(envelope);
    return this.seen;
  }

  get isOpen() {
    return this.socket.readyState === this.socket.OPEN;
  }

  /** @param {number} untilMs */
  async pass(untilMs) {
    const timerMs = Math.min(untilMs - this.nowMs, TIMER_MS_MAX);
    this.nowMs = untilMs;
    this.timers.tick(timerMs);
    if (this.isOpen) await this.tell({ ping: {} });
  }

  /** @param {any} welcome */
  async accept({ protocolVersion = 1, timeMs = 0, ...content }) {
    assert.equal(this.dialled.length, 1, "the client has opened one new connection");
    [this.socket, this.lastNumber] = [this.dialled.pop(), 0n];
    this.socket.tell({ welcome: { protocolVersion, timeMs, ...this.served(content) } });
    await settle();
  }

  /** @param {{world: string, edition: number}} content */
  served({ world, edition }) {
    return { contentHash: this.assets.get(world)?.hash, edition: BigInt(edition) };
  }

  /** @param {unknown[]} messages In protobuf's JSON. */
  async tell(...messages) {
    this.socket.tell(...messages.map((it) => fromJson("ServerMessage", it)));
    await settle();
  }

  /** @param {string} token */
  admit(token) {
    const enter = { entity: "1", motion: { start: { x: 128, y: 128 } } };
    const snapshot = [{ viewReset: { you: "1", space: "0" } }, { enter }, { viewComplete: {} }];
    return this.tell({ entered: { character: {}, resume: { token } } }, ...snapshot, { inventory: {} });
  }

  /** @type {(name: string, length?: number, isCorrupt?: boolean) => void} */
  serve(name, length, isCorrupt) {
    const { hash, bytes } = this.assets.get(name) ?? assert.fail(name);
    const data = bytes.slice(Number(this.offset)).slice(0, length);
    if (isCorrupt) data[data.length - 1] ^= 1;
    this.socket.tell({ assetChunk: { hash, offset: this.offset, totalBytes: BigInt(bytes.length), data } });
  }

  /** @param {object} json */
  give(json) {
    const [command, action] = [fromJson("Command", json), actionOf(json)];
    this.given.set(action, command[action]);
    /** @param {unknown} error */
    const failure = (error) => {
      if (!(error instanceof Rejected)) return error === this.endedBy ? "unknown" : String(error);
      return error.code === ResultCode.INTERRUPTED ? "unknown" : `RESULT_CODE_${nameOf(ResultCode, error.code)}`;
    };
    /** @type {Promise<unknown>} */
    const result = this.client.command({ [action]: command[action] }, command.operation);
    result.then(() => "applied", failure).then((word) => Object.assign(this.seen.results, { [action]: word }));
  }

  /** @param {any} envelope */
  hear(envelope) {
    const [{ ping, pong, resume, fetchAsset, command }, { sent, pings }] = [envelope, this.seen];
    if (pong || ping?.sentMs === PROBE_MS) return;
    if (ping) pings.push(ping.sentMs);
    else if (resume) sent.push(`resume ${btoa(String.fromCharCode(...resume.token))}`);
    else if (fetchAsset) sent.push(this.hearFetch(fetchAsset));
    else if (command) sent.push(this.hearCommand(command));
    else sent.push(...Object.keys(envelope));
  }

  /** @param {import("../client/protocol.js").FetchAsset} fetch */
  hearFetch({ hash, offset }) {
    this.offset = offset;
    const [name] = [...this.assets].find(([, asset]) => String(asset.hash) === String(hash)) ?? [];
    return `fetch ${name}${offset ? ` from ${offset}` : ""}`;
  }

  /** @param {any} command */
  hearCommand(command) {
    const action = actionOf(command);
    assert.ok(command.number > this.lastNumber, "numbers rise on a connection");
    assert.deepEqual(command[action], this.given.get(action));
    this.lastNumber = command.number;
    this.numbers.set(action, command.number);
    // Chat has no use for an operation, so a client may send it or leave it out.
    return command.operation && !command.chat ? `${action} ${command.operation}` : action;
  }

  /** @param {string | null} world */
  checkContent(world) {
    /** @type {Content | undefined} */
    const content = this.client.view.content;
    assert.equal(content?.manifest.world ?? null, world);
    if (!content || !world) return;
    /** @param {Grid} grid */
    const draw = (grid) => Array.from({ length: grid.width }, (_, x) => (grid.isWalkable(x, 0) ? "." : "#")).join("");
    assert.deepEqual(Array.from(content.grids.values(), draw), this.worlds[world]);
  }
}

for (const file of ["clock", "resuming", "reloading"]) {
  const all = cases(file);
  /** @type {(name: string) => any[]} The case, behind those that it comes after. */
  const chain = (name) => {
    const it = all.find((other) => other.name === name);
    return it.after ? [...chain(it.after), it] : [it];
  };
  for (const { name } of all) {
    scene(`${file}: ${name}`, async (context) => {
      const play = new Play(context, chain(name)[0].worlds);
      for (const step of chain(name).flatMap((it) => it.steps)) {
        const seen = await play.take(step);
        const { sent = [], pings = [], events = [], results = {}, timeMs, latencyMs } = step;
        const expected = { sent, pings: file === "clock" ? pings : seen.pings, events, results };
        assert.deepEqual({ step, ...seen }, { step, ...expected });
        if (timeMs !== undefined) assert.equal(play.client.timeMs, timeMs);
        if (latencyMs !== undefined) assert.equal(play.client.latencyMs, latencyMs);
        if (step.content !== undefined) play.checkContent(step.content);
      }
      if (!play.endedBy) return;
      await play.take({ at: play.nowMs + TIMER_MS_MAX });
      assert.deepEqual(play.dialled, [], "an ended session opens no connection");
    });
  }
}

// A player in the world: what the stage, the controls and the panels share.

import { Emitter } from "../client/emitter.js";
import { ClientError } from "../client/index.js";
import { Controls } from "./controls.js";
import { explain } from "./explain.js";
import { Orders } from "./orders.js";
import { Stage } from "./scene/stage.js";

/**
 * @import { Client, ScriptEvent } from "../client/index.js"
 * @import { Stack } from "../client/items.js"
 * @import { ChatLine } from "../client/protocol.js"
 * @import { Actor } from "./scene/actor.js"
 * @import { Camera } from "./scene/camera.js"
 *
 * @typedef {object} GameEvents How panels speak to one another.
 * @property {[nowMs: number]} frame
 * @property {[line: ChatLine]} chat
 * @property {[event: ScriptEvent]} told From the world's scripts, for the player alone.
 * @property {[text: string, mood: "good" | "bad" | "plain" | "story"]} notice
 * @property {[name: string]} whisper The player wants to write to someone.
 * @property {[stack: Stack, count: bigint]} offer The player puts something on the table of a trade.
 * @property {[actor: Actor]} inspect The player wants to see what another wears.
 * @property {[]} trading A trade has opened.
 * @property {[]} questLog The player wants to read it.
 * @property {[sheet: HTMLElement]} opened A panel that needs room is shown.
 */

export class Game {
  /** @type {Emitter<GameEvents>} */
  events = new Emitter();
  /** @type {Actor | undefined} */
  target;
  /**
   * A panel that can be shown and hidden adds itself, with the letter that is its key.
   * @type {{name: string, key: string, toggle(): void, isOn(): boolean, isOffered?(): boolean}[]}
   */
  menu = [];

  /**
   * @param {Client} client One that is in the world.
   * @param {Camera} camera
   */
  constructor(client, camera) {
    this.client = client;
    this.view = client.view;
    this.stage = new Stage(client, camera);
    this.orders = new Orders(this);
    this.controls = new Controls(this);
    client.on("combat", (entity, { hit }) => {
      if (hit && entity.id === this.view.you) this.target ??= this.stage.actors.get(hit.source);
    });
  }

  /** A reload replaces it, so do not keep it. */
  get content() {
    return this.stage.content;
  }

  /** Those that the player has now. */
  get skills() {
    return this.view.skills.flatMap((key) => this.content.skills.get(key) ?? []);
  }

  run() {
    requestAnimationFrame(() => this.run());
    this.drawFrame();
  }

  drawFrame() {
    const [nowMs, { stage }, { pointed }] = [this.client.timeMs, this, this.controls];
    if (this.target?.leftMs !== undefined) this.target = undefined;
    const hovered = pointed && stage.actorAt(pointed);
    stage.camera.canvas.classList.toggle("pointing", hovered !== undefined);
    stage.draw(nowMs, { target: this.target, hovered });
    if (!this.client.isResuming) {
      stage.zones.poll(nowMs);
      this.controls.advance(nowMs);
      this.orders.advance(nowMs);
    }
    this.events.emit("frame", nowMs);
  }

  /**
   * Tells the player if a command fails, and gives whether it succeeded.
   * @param {Promise<unknown>} command
   * @param {Record<number, string>} [words] As for `explain`.
   */
  async attempt(command, words) {
    try {
      await command;
      return true;
    } catch (error) {
      this.report(error, words);
      return false;
    }
  }

  /** @type {(error: unknown, words?: Record<number, string>) => void} */
  report(error, words) {
    if (!(error instanceof ClientError)) throw error;
    const text = explain(error, words);
    if (text) this.events.emit("notice", text, "bad");
  }
}

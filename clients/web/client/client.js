// What an application calls.

import { ClientError, Disconnected } from "./errors.js";
import { ChatChannel, DisconnectReason } from "./protocol.js";
import { writeTable } from "./script.js";
import { Session } from "./session.js";

/**
 * @import { Entity } from "./entity.js"
 * @import { Point } from "./geometry.js"
 * @import * as wire from "./protocol.js"
 * @import { Table } from "./script.js"
 * @import { Events, Options } from "./session.js"
 */

/** Names one command that changes items, gold or a party. Sent again under the same name, it changes nothing more. */
export const newOperation = () => crypto.getRandomValues(new BigUint64Array(1))[0] || 1n;

/** @type {(point: Point) => wire.Position} */
const toPosition = ({ x, y }) => ({ x: Math.round(x), y: Math.round(y), z: 0 });

/** @param {number} degrees */
const toAngle = (degrees) => ((Math.round(degrees) % 360) + 360) % 360;

/**
 * Each command resolves with its result, and fails with `Rejected` unless it was applied. When one that moves items or
 * gold resolves, the inventory shows its change.
 */
export class Client {
  #session;

  /**
   * @private
   * @param {Session} session
   */
  constructor(session) {
    this.#session = session;
    this.view = session.view;
  }

  /**
   * @param {string | string[]} urls Of one or more gateways, such as `ws://127.0.0.1:7778/ws`, tried in turn.
   * @param {Options} options
   */
  static async connect(urls, options = {}) {
    const list = [urls].flat();
    if (list.length === 0) throw new ClientError("the list of gateways is empty");
    const session = new Session(list, options);
    await session.next((message) => message.welcome !== undefined);
    return new Client(session);
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(...details: Events[Name]) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(name, listener) {
    return this.#session.events.on(name, listener);
  }

  /** The cluster's time, which is what motions and deadlines go by. */
  get timeMs() {
    return this.#session.timeMs;
  }

  /** One way, to the gateway. */
  get latencyMs() {
    return this.#session.clock.latencyMs;
  }

  get isResuming() {
    return this.#session.isResuming;
  }

  /** The newest, for `resume`. Keep it as secret as a password. */
  get resumeToken() {
    return this.#session.resumeToken?.token;
  }

  /**
   * Where to draw an entity in this frame.
   * @param {Entity} entity
   */
  poseOf(entity, timeMs = this.timeMs) {
    return this.#session.smoothing.poseOf(timeMs, entity);
  }

  /** @param {string} name */
  logInAsGuest(name) {
    return this.#logIn({ method: "guest", credential: name });
  }

  /** @type {(name: string, password: string) => Promise<wire.Character[]>} */
  logInWithPassword(name, password) {
    return this.#logIn({ method: "password", name, credential: password });
  }

  /** @type {(name: string, password: string) => Promise<wire.Character[]>} */
  register(name, password) {
    return this.#logIn({ method: "password", name, credential: password, register: true });
  }

  /** @param {string} token A JWT of the studio's own log-in service. */
  logInWithToken(token) {
    return this.#logIn({ method: "jwt", credential: token });
  }

  /** The maps and the public game data, which `view` then has too and keeps through reloads. It needs a log-in. */
  fetchContent() {
    return this.#session.editions.fetch();
  }

  /**
   * Chooses the language of the content's texts. If there is content, it is replaced as after a reload.
   * @param {string} tag Such as "pt-BR". With one that the world does not have, the texts stay as they were written.
   */
  setLanguage(tag) {
    this.#session.editions.setLanguage(tag);
  }

  async listCharacters() {
    return (await this.#session.request({ listCharacters: {} }, "characterList")).characters;
  }

  /**
   * Gives the new character's id.
   * @param {{name: string, class?: string, appearance?: string}} character
   */
  async createCharacter(character) {
    return (await this.#session.request({ createCharacter: character }, "characterList")).created;
  }

  /** @param {bigint} character */
  async deleteCharacter(character) {
    await this.#session.request({ deleteCharacter: { character } }, "characterList");
  }

  /** Resolves once the content is fetched and the view whole. 0n is the first character, made if there is none. */
  async enterWorld(character = 0n) {
    await this.fetchContent();
    await this.#session.request({ enterWorld: { character } }, "viewComplete");
  }

  /**
   * Takes the place of a log-in and `enterWorld`, such as after a page is reloaded.
   * @param {Uint8Array} token
   */
  async resume(token) {
    await this.#session.request({ resume: { token } }, "viewComplete");
    await this.fetchContent();
  }

  /**
   * Any command. One that moves items or gold needs an operation.
   * @param {Omit<wire.Command, "number" | "operation">} action
   */
  command(action, operation = 0n) {
    return this.#session.command(action, operation);
  }

  /** @param {Point} destination */
  moveTo(destination) {
    return this.command({ moveTo: { destination: toPosition(destination) } });
  }

  /** @param {number} degrees Holds a key: walks until a wall, another command or `stop`. */
  walk(degrees) {
    return this.command({ walk: { direction: toAngle(degrees) } });
  }

  /** @param {number} [facing] */
  stop(facing) {
    // Never the predicted place: the server counts false claims.
    const believed = this.view.player && toPosition(this.view.player.positionAt(this.timeMs));
    return this.command({ stop: { believed, facing: facing === undefined ? undefined : toAngle(facing) } });
  }

  /**
   * @param {string} skill
   * @param {bigint | Point} [aim] An entity or a place.
   */
  useSkill(skill, aim) {
    const target = typeof aim === "object" ? { position: toPosition(aim) } : { entity: aim };
    return this.command({ useSkill: { skill, ...target } });
  }

  /** @type {(door: string, open: boolean) => Promise<wire.CommandResult>} */
  useDoor(door, open) {
    return this.command({ useDoor: { door, open } });
  }

  /** Resolves once the view is that of the player's new entity. */
  async respawn() {
    const corpse = this.view.you;
    await this.command({ respawn: {} });
    const isBack = () => this.view.you !== corpse && this.view.isComplete;
    if (!isBack()) await this.#session.next(isBack);
  }

  /** @param {string} text To those who see the player. */
  say(text) {
    return this.command({ chat: { channel: ChatChannel.NEAR, text, to: "" } });
  }

  /** @param {string} text To the whole world. */
  shout(text) {
    return this.command({ chat: { channel: ChatChannel.WORLD, text, to: "" } });
  }

  /** @type {(to: string, text: string) => Promise<wire.CommandResult>} */
  whisper(to, text) {
    return this.command({ chat: { channel: ChatChannel.WHISPER, text, to } });
  }

  /** @param {string} text */
  sayToParty(text) {
    return this.command({ chat: { channel: ChatChannel.PARTY, text, to: "" } });
  }

  /**
   * @param {string} label One of the player's `channels`, such as a guild's.
   * @param {string} text
   */
  sayToChannel(label, text) {
    return this.command({ chat: { channel: ChatChannel.NAMED, text, to: label } });
  }

  /**
   * Speaks to an NPC. What follows is up to the world's scripts, and it is answered as a `request` is.
   * @param {bigint} entity
   */
  interact(entity, operation = newOperation()) {
    return this.command({ interact: { entity } }, operation);
  }

  /**
   * One that the world's scripts have declared. It is never sent again by itself: after `INTERRUPTED`, repeat it with
   * the same operation, and its transaction is made only once.
   * @param {string} name
   * @param {Table} fields A bigint goes as decimal text, which is how scripts know an entity: give counts as numbers.
   */
  async request(name, fields = {}, operation = newOperation()) {
    return this.command({ custom: { name, fields: writeTable(fields, name) } }, operation);
  }

  /** @param {string} name Of a character in the world. */
  invite(name, operation = newOperation()) {
    return this.command({ invite: { name } }, operation);
  }

  /**
   * @param {bigint} host The character that made the invitation.
   * @param {boolean} accept
   */
  answerInvitation(host, accept, operation = newOperation()) {
    return this.command({ answerInvitation: { host, accept } }, operation);
  }

  /** @param {bigint} character 0n is the player. A leader may put another out. */
  leaveParty(character = 0n, operation = newOperation()) {
    return this.command({ leaveParty: { character } }, operation);
  }

  /** @param {bigint} entity */
  pickUp(entity, operation = newOperation()) {
    return this.command({ pickUp: { entity } }, operation);
  }

  /**
   * @param {bigint} stack 0n drops gold.
   * @param {bigint} count
   */
  drop(stack, count, operation = newOperation()) {
    return this.command({ drop: { stack, count } }, operation);
  }

  /** @param {bigint} stack */
  useItem(stack, operation = newOperation()) {
    return this.command({ useItem: { stack } }, operation);
  }

  /** @param {bigint} stack */
  equip(stack, operation = newOperation()) {
    return this.command({ equip: { stack } }, operation);
  }

  /** @param {bigint} stack */
  unequip(stack, operation = newOperation()) {
    return this.command({ unequip: { stack } }, operation);
  }

  /**
   * Makes or replaces the player's one offer.
   * @param {bigint} partner An entity.
   * @param {wire.Portion[]} portions
   */
  offerTrade(partner, portions, gold = 0n, operation = newOperation()) {
    return this.command({ offerTrade: { partner, portions, gold } }, operation);
  }

  /** @param {bigint} offer */
  acceptTrade(offer, operation = newOperation()) {
    return this.command({ acceptTrade: { offer } }, operation);
  }

  /** @param {bigint} offer */
  cancelTrade(offer, operation = newOperation()) {
    return this.command({ cancelTrade: { offer } }, operation);
  }

  /** Resolves once the session is over: as a rule, when the character is saved. */
  async logOut() {
    try {
      await this.command({ logOut: {} });
      await this.#session.next(() => false);
    } catch (error) {
      if (!(error instanceof Disconnected && error.reason === DisconnectReason.LOGGED_OUT)) throw error;
    }
  }

  /** Hangs up. The character lingers in the world for a while. */
  close() {
    this.#session.end(new ClientError("the client was closed"));
  }

  /** @param {Partial<wire.LogIn>} logIn */
  async #logIn(logIn) {
    return (await this.#session.request({ logIn }, "loggedIn")).characters;
  }
}

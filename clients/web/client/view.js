// What a player sees and owns, kept from the server's messages. Snapshots are diffed, so a hand-off enters nothing twice.

import { factionOf, skillsOf, standing } from "./creatures.js";
import { Entity, mergeProperties, replaceProperties } from "./entity.js";
import { doorHolds } from "./geometry.js";
import { readInventory } from "./items.js";
import { Motion } from "./motion.js";
import { LeaveReason } from "./protocol.js";
import { isSame } from "./same.js";
import { readEvent } from "./script.js";

/**
 * @import { Content } from "./content.js"
 * @import { Standing } from "./creatures.js"
 * @import { Inventory } from "./items.js"
 * @import * as wire from "./protocol.js"
 * @import { ScriptEvent } from "./script.js"
 *
 * @typedef {object} ViewEvents
 * @property {[entity: Entity]} enter
 * @property {[entity: Entity, what: {motion: boolean, properties: boolean}]} change
 * @property {[entity: Entity, reason: number]} leave With its last state, and a `LeaveReason`.
 * @property {[entity: Entity, event: wire.Event]} combat It casts, is hit, is healed, dies or gains a level.
 * @property {[event: ScriptEvent, entity?: Entity]} custom From the world's scripts: on an entity, for all who see it,
 *   or with none, for the player alone.
 * @property {[inventory: Inventory]} inventory The party and the invitations are in it too.
 * @property {[content: Content]} content The world was reloaded, and this has taken the place of the last content.
 * @property {[key: string, isOpen: boolean]} door
 * @property {[]} view A snapshot is over, and the view whole: after entering, a hand-off, a portal or a resume.
 */

export class View {
  #emit;
  /** Held from before the open snapshot, which has yet to name them. */
  #unconfirmed = { entities: /** @type {Set<Entity>} */ (new Set()), doors: /** @type {Set<string>} */ (new Set()) };
  /** @type {Map<string, boolean>} */
  #doors = new Map();
  /** From a lost connection to the end of the next snapshot. */
  #isStale = false;

  /**
   * Around a reload it may lack keys that the view names, and have walls where entities stand.
   * @type {Content | undefined}
   */
  content;
  /**
   * By id, the player's own included.
   * @type {Map<bigint, Entity>}
   */
  entities = new Map();
  /** The id of the player's own entity. A respawn changes it. */
  you = 0n;
  spaceKey = "";
  /** Tells one copy of an instanced space from another. Elsewhere it is 0n. */
  instance = 0n;
  /** Of the content that the player's zone node goes by. */
  edition = 0n;
  /** The zone node that serves the player. */
  node = 0n;
  /** Whether a snapshot has been completed, and no other is open. */
  isComplete = false;
  /** @type {Inventory | undefined} */
  inventory;

  /** @param {<Name extends keyof ViewEvents>(name: Name, ...details: ViewEvents[Name]) => void} emit */
  constructor(emit) {
    this.#emit = emit;
  }

  get player() {
    return this.entities.get(this.you);
  }

  /** Its first member leads. */
  get party() {
    return this.inventory?.party;
  }

  get space() {
    return this.content?.spaces.get(this.spaceKey);
  }

  get grid() {
    return this.content?.grids.get(this.spaceKey);
  }

  /** The keys of the player's skills, in order: those of its class, unless it has learned or forgotten any. */
  get skills() {
    return this.content && this.player ? skillsOf(this.content, this.player) : [];
  }

  /**
   * Only players and monsters have one.
   * @param {Entity} entity
   */
  factionOf(entity) {
    return this.content && factionOf(this.content, entity);
  }

  /**
   * How two entities stand to each other, outside safe areas. A player may also attack a neutral monster.
   * @param {Entity} entity
   * @param {Entity} [other] By default the player.
   * @returns {Standing}
   */
  standing(entity, other = this.player) {
    return this.content && other ? standing(this.content, this.spaceKey, entity, other) : "neutral";
  }

  /** @param {string} key */
  isDoorOpen(key) {
    return this.#doors.get(key) ?? this.space?.doors.find((door) => door.key === key)?.open ?? false;
  }

  /**
   * Whether a cell is walkable, and in no closed door.
   * @param {number} x
   * @param {number} y
   */
  isOpen(x, y) {
    const isShut = this.space?.doors.some((door) => doorHolds(door, x, y) && !this.isDoorOpen(door.key));
    return !isShut && this.grid?.isWalkable(x, y) === true;
  }

  /**
   * Ignores what is not about the view, or is about an entity that is not in it.
   * @param {wire.ServerMessage} message
   */
  apply({ enter, update, leave, event, custom, inventory, doorState, viewReset, viewComplete }) {
    if (viewReset) this.#openSnapshot(viewReset);
    else if (inventory) this.#takeStock(readInventory(inventory));
    else if (custom) this.#emit("custom", readEvent(custom));
    else if (this.you === 0n) return;
    else if (enter) this.#enter(enter);
    else if (update) this.#update(update);
    else if (leave) this.#remove(this.entities.get(leave.entity), leave.reason);
    else if (event) this.#witness(event);
    else if (doorState) this.#setDoor(doorState.door, doorState.open);
    else if (viewComplete && !this.isComplete) this.#closeSnapshot();
  }

  /** @param {Content} content */
  takeContent(content) {
    const [last, wereOpen] = [this.content, new Map(this.space?.doors.map(({ key }) => [key, this.isDoorOpen(key)]))];
    this.content = content;
    if (last) this.#emit("content", content);
    for (const { key } of this.space?.doors ?? []) {
      if (wereOpen.get(key) === !this.isDoorOpen(key)) this.#emit("door", key, this.isDoorOpen(key));
    }
  }

  /** Notes that messages were lost. The next snapshot's motions need not follow from those held. */
  interrupt() {
    [this.isComplete, this.#isStale] = [false, true];
  }

  /** @param {wire.Enter} enter */
  #enter({ entity: id, archetype, motion: published, properties }) {
    const [held, motion] = [this.entities.get(id), Motion.from(published)];
    if (!motion) return;
    const entity = held ?? new Entity(id, archetype, motion);
    const propertiesChanged = replaceProperties(entity, properties);
    if (held) {
      this.#unconfirmed.entities.delete(held);
      held.archetype = archetype;
      const isNews = this.#isStale ? !motion.equals(held.motion) : motion.isNewsTo(held.motion);
      this.#change(held, isNews ? motion : undefined, propertiesChanged);
    } else {
      this.entities.set(id, entity);
      this.#emit("enter", entity);
    }
  }

  /** @param {wire.Update} update */
  #update(update) {
    const [held, motion] = [this.entities.get(update.entity), Motion.from(update.motion)];
    if (!held) return;
    this.#change(held, motion?.isNewsTo(held.motion) ? motion : undefined, mergeProperties(held, update.properties));
  }

  /**
   * @param {Entity} entity
   * @param {Motion | undefined} motion
   * @param {boolean} properties
   */
  #change(entity, motion, properties) {
    entity.motion = motion ?? entity.motion;
    if (motion || properties) this.#emit("change", entity, { motion: motion !== undefined, properties });
  }

  /** @param {Entity | undefined} entity */
  #remove(entity, reason = /** @type {number} */ (LeaveReason.UNSPECIFIED)) {
    if (entity && this.entities.delete(entity.id)) this.#emit("leave", entity, reason);
  }

  /** @param {wire.Event} event */
  #witness(event) {
    const entity = this.entities.get(event.entity);
    const isKnown = event.cast ?? event.hit ?? event.heal ?? event.death ?? event.levelUp;
    if (entity && isKnown) this.#emit("combat", entity, event);
    else if (entity && event.custom) this.#emit("custom", readEvent(event.custom), entity);
  }

  /** @param {Inventory} inventory */
  #takeStock(inventory) {
    if (isSame(this.inventory, inventory)) return;
    this.inventory = inventory;
    this.#emit("inventory", inventory);
  }

  /**
   * @param {string} key
   * @param {boolean | undefined} isOpen Undefined leaves it to the content, which a reload may yet replace.
   */
  #setDoor(key, isOpen) {
    const wasOpen = this.isDoorOpen(key);
    this.#unconfirmed.doors.delete(key);
    if (isOpen === undefined) this.#doors.delete(key);
    else this.#doors.set(key, isOpen);
    if (this.isDoorOpen(key) !== wasOpen) this.#emit("door", key, !wasOpen);
  }

  /** @param {wire.ViewReset} reset */
  #openSnapshot({ you, space, node, edition, instance }) {
    if (space !== this.spaceKey || instance !== this.instance) {
      this.#doors.clear();
      for (const entity of this.entities.values()) if (entity.id !== you) this.#remove(entity);
    }
    this.#unconfirmed = { entities: new Set(this.entities.values()), doors: new Set(this.#doors.keys()) };
    [this.you, this.spaceKey, this.node, this.isComplete] = [you, space, node, false];
    [this.edition, this.instance] = [edition, instance];
  }

  #closeSnapshot() {
    for (const entity of this.#unconfirmed.entities) this.#remove(entity);
    for (const key of this.#unconfirmed.doors) this.#setDoor(key, undefined);
    this.#unconfirmed.entities.clear();
    [this.isComplete, this.#isStale] = [true, false];
    this.#emit("view");
  }
}

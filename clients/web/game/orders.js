// What the player means to do, carried out over time: walk up to something, then act on it.

import {
  ArchetypeKind,
  CELL,
  cellOf,
  centreOf,
  clamp,
  PropertyKey,
  Rejected,
  ResultCode,
  rangeCells,
  SkillShape,
} from "../client/index.js";
import { isAttack, isSweeping, mayAttack, pointFor } from "./aiming.js";

/**
 * @import { Point } from "../client/index.js"
 * @import { Door, Skill } from "../client/protocol.js"
 * @import { Game } from "./game.js"
 * @import { Actor } from "./scene/actor.js"
 *
 * @typedef {object} Errand
 * @property {() => Point | undefined} where Undefined once there is nothing to go for.
 * @property {number} rangeCells
 * @property {() => Promise<unknown>} act
 * @property {() => boolean} [isReady]
 * @property {() => void} [next] What follows if it succeeds.
 */

/** Between the commands of one errand. */
const PAUSE_MS = 200;
/** An errand is given up once the player has stood this long without reaching its goal. */
const STALL_MS = 3000;
const DOOR_RANGE_CELLS = 2;
/** @type {number[]} */
const USED_KINDS = [ArchetypeKind.NPC, ArchetypeKind.PROP];

export class Orders {
  #game;
  /** @type {Errand | undefined} */
  #errand;
  #nextStepMs = 0;
  /**
   * What the errand last walked toward.
   * @type {Point | undefined}
   */
  #headedFor;
  #setOutMs = 0;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    let { spaceKey, instance } = game.view;
    game.client.on("view", () => {
      if (spaceKey !== game.view.spaceKey || instance !== game.view.instance) this.cancel();
      ({ spaceKey, instance } = game.view);
    });
  }

  /** @param {Point} destination */
  moveTo(destination) {
    const { client, view } = this.#game;
    const [width, height] = [view.grid?.width ?? 1, view.grid?.height ?? 1];
    this.cancel();
    this.#game.attempt(
      client.moveTo({ x: clamp(destination.x, 0, width * CELL - 1), y: clamp(destination.y, 0, height * CELL - 1) }),
    );
  }

  /** @param {number | undefined} degrees Undefined stops. */
  walk(degrees) {
    const { client } = this.#game;
    this.cancel();
    this.#game.attempt(degrees === undefined ? client.stop() : client.walk(degrees));
  }

  cancel() {
    this.#errand = undefined;
  }

  /**
   * What a click does: takes loot, talks to an NPC, uses a prop, attacks a monster, or selects a player or a friend.
   * @param {Actor} actor
   */
  engage(actor) {
    if (actor.kind === ArchetypeKind.GROUND_ITEM) return this.#pickUp(actor);
    if (USED_KINDS.includes(actor.kind)) return this.interact(actor);
    this.#game.target = actor;
    if (actor.kind === ArchetypeKind.MONSTER && mayAttack(this.#game.view, actor)) this.#attack(actor);
  }

  attackNearest() {
    const foe = this.#chosenFoe() ?? this.#nearestEnemy();
    if (foe) this.#attack(foe);
  }

  /** Takes loot, talks to an NPC, uses a prop or works a door, whichever is nearest. */
  useNearest() {
    const actor = this.#nearest(({ kind }) => kind === ArchetypeKind.GROUND_ITEM || USED_KINDS.includes(kind));
    const doors = this.#game.view.space?.doors.filter((door) => door.byHand) ?? [];
    const door = doors.find((it) => this.#cellsTo(this.#handleOf(it)) <= DOOR_RANGE_CELLS);
    if (actor && (!door || this.#cellsTo(actor.pose) <= DOOR_RANGE_CELLS)) this.engage(actor);
    else if (door) this.workDoor(door);
  }

  /**
   * @param {Skill} skill
   * @param {Point} [pointer] Where a dash leads, and where a skill goes that has no target.
   */
  useSkill(skill, pointer) {
    const { client, stage, skills } = this.#game;
    const [here, target] = [stage.player?.pose, this.#targetOf(skill, pointer)];
    if (!here) return;
    if (skill.shape === SkillShape.SELF || skill.rangeCells === 0) {
      this.#game.attempt(client.useSkill(skill.key));
    } else if (target && target === stage.player) {
      this.#game.attempt(client.useSkill(skill.key, target.entity.id));
    } else if (target) {
      if (!this.#isReady(skill) && skill !== skills.find(isAttack))
        this.#game.report(new Rejected(ResultCode.TOO_EARLY));
      else if (skill.forFriends) this.#castAt(target, skill);
      else this.#attack(target, skill);
    } else if (skill.shape === SkillShape.STRIKE) {
      this.#game.report(new Rejected(ResultCode.NO_TARGET));
    } else {
      this.cancel();
      this.#game.attempt(client.useSkill(skill.key, pointFor(this.#game.view, skill, here, pointer)));
    }
  }

  /** @param {Actor} actor An NPC, a prop or a monster. */
  interact(actor) {
    const { client, content } = this.#game;
    const act = () => client.interact(actor.entity.id);
    this.#start({ where: () => this.#whereIs(actor), rangeCells: content.manifest.interactRangeCells, act });
  }

  /** @param {Actor} partner */
  startTrade(partner) {
    const { client, content } = this.#game;
    const act = () => client.offerTrade(partner.entity.id, []);
    this.#start({ where: () => this.#whereIs(partner), rangeCells: content.manifest.tradeRangeCells, act });
  }

  /** @param {Door} door */
  workDoor(door) {
    const { client, view } = this.#game;
    const isOpen = view.isDoorOpen(door.key);
    this.#start({
      where: () => this.#handleOf(door),
      rangeCells: DOOR_RANGE_CELLS,
      act: () => client.useDoor(door.key, !isOpen),
    });
  }

  /**
   * Call it in each frame.
   * @param {number} nowMs
   */
  async advance(nowMs) {
    const errand = this.#errand;
    // A step would break the cast.
    const isCasting = nowMs < (this.#game.stage.player?.cast?.endMs ?? 0);
    if (!errand || isCasting || nowMs < this.#nextStepMs || this.#game.client.isResuming) return;
    const goal = errand.where();
    if (!goal || this.#game.view.player?.isDead) return this.cancel();
    const isInRange = this.#cellsTo(goal) <= errand.rangeCells;
    if (isInRange ? errand.isReady?.() === false : this.#isHeadedFor(goal, nowMs)) return;
    const stoodMs = nowMs - Math.max(this.#game.view.player?.motion.endMs ?? 0, this.#setOutMs);
    if (!isInRange && this.#headedFor && stoodMs > STALL_MS)
      return this.#fail(errand, new Rejected(ResultCode.OUT_OF_RANGE));
    this.#nextStepMs = Infinity;
    try {
      await (isInRange ? this.#finish(errand) : this.#approach(goal));
    } catch (error) {
      const code = error instanceof Rejected ? error.code : undefined;
      if (code === ResultCode.NO_LINE_OF_SIGHT && errand.rangeCells > 1)
        errand.rangeCells = Math.ceil(this.#cellsTo(goal) / 2);
      else if (code !== ResultCode.OUT_OF_RANGE && code !== ResultCode.TOO_EARLY) this.#fail(errand, error);
    }
    this.#nextStepMs = nowMs + PAUSE_MS;
  }

  /** Where the server has the player, which is what it checks ranges from. */
  get #here() {
    return this.#game.view.player?.positionAt(this.#game.client.timeMs) ?? { x: 0, y: 0 };
  }

  /** @param {Point} position */
  #cellsTo(position) {
    return rangeCells(this.#here, position);
  }

  /** @param {Errand} errand */
  #start(errand) {
    [this.#errand, this.#headedFor] = [errand, undefined];
  }

  /** @type {(goal: Point, nowMs: number) => boolean} */
  #isHeadedFor(goal, nowMs) {
    const isWalking = (this.#game.view.player?.motion.endMs ?? 0) > nowMs;
    return isWalking && this.#headedFor !== undefined && rangeCells(this.#headedFor, goal) === 0;
  }

  /** @param {Point} goal */
  #approach(goal) {
    if (!this.#headedFor) this.#setOutMs = this.#game.client.timeMs;
    this.#headedFor = goal;
    return this.#game.client.moveTo(goal);
  }

  /** @param {Errand} errand */
  async #finish(errand) {
    const { client, view } = this.#game;
    const isWalking = (view.player?.motion.endMs ?? 0) > client.timeMs;
    await Promise.all([isWalking && client.stop(), errand.act()]);
    if (this.#errand !== errand) return;
    this.cancel();
    errand.next?.();
  }

  /** @type {(errand: Errand, error: unknown) => void} */
  #fail(errand, error) {
    if (this.#errand === errand) this.cancel();
    if (errand.where()) this.#game.report(error);
  }

  /**
   * Uses the skill, and then the player's first attack until the foe is dead.
   * @param {Actor} foe
   */
  #attack(foe, skill = this.#game.skills.find(isAttack)) {
    if (!skill) return;
    this.#game.target = foe;
    this.#castAt(foe, skill, () => this.#attack(foe));
  }

  /** @type {(target: Actor, skill: Skill, next?: () => void) => void} */
  #castAt(target, skill, next) {
    this.#start({
      where: () => this.#whereIs(target),
      rangeCells: skill.rangeCells || skill.radiusCells,
      isReady: () => this.#isReady(skill),
      act: () => this.#game.client.useSkill(skill.key, target.entity.id),
      next,
    });
  }

  /** @param {Actor} loot */
  #pickUp(loot) {
    const { client, content } = this.#game;
    const act = () => client.pickUp(loot.entity.id);
    this.#start({ where: () => this.#whereIs(loot), rangeCells: content.manifest.pickUpRangeCells, act });
  }

  /** @param {Skill} skill */
  #isReady({ key }) {
    return (this.#game.view.player?.deadlines(PropertyKey.COOLDOWNS).get(key) ?? 0) <= this.#game.client.timeMs;
  }

  /** @param {Actor} actor */
  #whereIs({ entity, leftMs }) {
    return leftMs === undefined && !entity.isDead ? entity.positionAt(this.#game.client.timeMs) : undefined;
  }

  /**
   * The door's nearest cell.
   * @param {Door} door
   */
  #handleOf({ area, parts }) {
    const here = cellOf(this.#here);
    const cells = (parts.length || !area ? parts : [area]).map(({ x, y, width, height }) =>
      centreOf({ x: clamp(here.x, x, x + width - 1), y: clamp(here.y, y, y + height - 1) }),
    );
    return cells.sort((a, b) => rangeCells(this.#here, a) - rangeCells(this.#here, b))[0] ?? this.#here;
  }

  /** @type {(skill: Skill, pointer: Point | undefined) => Actor | undefined} */
  #targetOf(skill, pointer) {
    const { target, view, stage } = this.#game;
    if (isAttack(skill)) return this.#chosenFoe() ?? (pointer && isSweeping(skill) ? undefined : this.#nearestEnemy());
    if (skill.shape === SkillShape.DASH) return undefined;
    const isFriend =
      target && target !== stage.player && this.#whereIs(target) && view.standing(target.entity) === "friend";
    if (isFriend) return target;
    return skill.shape === SkillShape.STRIKE || skill.shape === SkillShape.AREA ? stage.player : undefined;
  }

  #chosenFoe() {
    const { target, view } = this.#game;
    return target && this.#whereIs(target) && mayAttack(view, target) ? target : undefined;
  }

  /** A neutral monster, or a player, is attacked only by choice. */
  #nearestEnemy() {
    const { view } = this.#game;
    return this.#nearest(({ kind, entity }) => kind === ArchetypeKind.MONSTER && view.standing(entity) === "enemy");
  }

  /** @param {(actor: Actor) => boolean} fits */
  #nearest(fits) {
    const candidates = this.#game.stage.shown.filter((actor) => fits(actor) && this.#whereIs(actor));
    return candidates.sort((a, b) => this.#cellsTo(a.pose) - this.#cellsTo(b.pose)).at(0);
  }
}

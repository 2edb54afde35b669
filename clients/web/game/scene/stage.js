// Draws the world as the client has it. It holds nothing but animation, so a frame is true however long ago the last was.

import { ArchetypeKind, ChatChannel, clamp, PropertyKey } from "../../client/index.js";
import { css, GOLD, INK } from "../art/colour.js";
import { isEnraged } from "../scripted.js";
import { boxesOf } from "../shapes.js";
import { Land } from "../terrain/land.js";
import { SceneryLoader } from "../terrain/loading.js";
import { Terrain } from "../terrain/terrain.js";
import { Actor, FADE_MS } from "./actor.js";
import { toArt } from "./camera.js";
import { showCombat, showRage } from "./combat.js";
import { Effects, strokeRing } from "./effects.js";
import { drawDoor, drawPortal, drawSafeEdges } from "./fixtures.js";
import { drawLabels } from "./labels.js";
import { Zones } from "./zones.js";

/**
 * @import { Client, Content, Entity, Point } from "../../client/index.js"
 * @import { Space } from "../../client/protocol.js"
 * @import { Camera } from "./camera.js"
 */

const SPEECH_MS = 6000;
const DOOR_MS = 300;
/** How far outside the screen an actor's feet can be while some of it shows, unless it is huge. */
const MARGIN = 64;
const RINGS = { friend: 0x6fd66a, neutral: GOLD, enemy: 0xff4a3a };

export class Stage {
  #client;
  /** @type {Terrain | undefined} */
  #terrain;
  #scenery = new SceneryLoader();
  /** Which space, and which copy of it, the effects belong to. */
  #place = "";
  /**
   * Those that have left the view, and are fading.
   * @type {Actor[]}
   */
  #departed = [];
  /** @type {Map<string, number>} */
  #doorMovedMs = new Map();
  /**
   * Those on the screen, from back to front.
   * @type {Actor[]}
   */
  shown = [];
  /** @type {Map<bigint, Actor>} */
  actors = new Map();
  effects = new Effects();
  zones = new Zones();

  /**
   * @param {Client} client
   * @param {Camera} camera
   */
  constructor(client, camera) {
    this.#client = client;
    this.view = client.view;
    this.camera = camera;
    for (const entity of this.view.entities.values()) this.#admit(entity);
    client.on("enter", (entity) => this.#admit(entity));
    client.on("leave", (entity) => this.#dismiss(entity));
    client.on("change", (entity) => this.#noticeRage(entity));
    client.on("content", (content) => {
      for (const actor of this.actors.values()) actor.takeContent(content);
    });
    client.on("door", (key) => this.#doorMovedMs.set(key, client.timeMs));
    client.on("combat", (entity, event) => {
      const actor = this.actors.get(entity.id);
      if (actor) showCombat(this, actor, event, client.timeMs);
    });
    client.on("chat", ({ channel, entity, text }) => {
      const actor = this.actors.get(entity);
      if (!actor || channel !== ChatChannel.NEAR) return;
      const shown = actor.kind === ArchetypeKind.PLAYER ? text : this.content.translate(text);
      actor.speech = { text: shown, untilMs: client.timeMs + SPEECH_MS };
    });
  }

  /** A client that is in the world has it. */
  get content() {
    return /** @type {Content} */ (this.view.content);
  }

  get player() {
    return this.actors.get(this.view.you);
  }

  /**
   * Whether it is another member of the player's party.
   * @param {Entity} entity
   */
  isCompanion(entity) {
    return entity.id !== this.view.you && entity.integer(PropertyKey.PARTY) === this.view.party?.id;
  }

  /** Of the present space. It is painted again only if a reload has changed what it shows. */
  get terrain() {
    const { space, grid } = this.view;
    if (!space || !grid) return undefined;
    const { safeAreas, key } = space;
    if (!this.#terrain?.land.isOf(grid, safeAreas, key)) this.#terrain = new Terrain(new Land(grid, safeAreas, key));
    return this.#terrain;
  }

  /** The present space's own art, once it has come. It is drawn in place of `terrain`. */
  get scenery() {
    return this.#scenery.terrain;
  }

  /**
   * Who or what is drawn at a position. Loot wins over whoever stands on it.
   * @param {Point} position
   */
  actorAt(position) {
    const { x, y } = toArt(position);
    const under = this.shown.filter((actor) => {
      const isPickable = actor.kind !== ArchetypeKind.PROJECTILE && actor.leftMs === undefined && !actor.entity.isDead;
      const isUnder = Math.abs(x - actor.x) < 10 * actor.size && y < actor.y + 4 && y > actor.y - actor.height - 2;
      return isPickable && isUnder && actor !== this.player;
    });
    /** @param {Actor} actor */
    const rank = (actor) => Math.hypot(x - actor.x, y - actor.y + actor.height / 2) + (actor.isCreature ? 8 : 0);
    return under.sort((a, b) => rank(a) - rank(b)).at(0);
  }

  /**
   * @param {number} nowMs
   * @param {{target?: Actor, hovered?: Actor}} focus
   */
  draw(nowMs, { target, hovered }) {
    const { camera, terrain, player, effects } = this;
    const [{ context }, { space }] = [camera, this.view];
    if (!terrain || !player || !space) return;
    this.#forgetOtherPlace();
    this.#scenery.follow(this.content, space, nowMs);
    const [{ scenery }, isAwaited] = [this, this.#scenery.isAwaited(nowMs)];
    camera.lookAt(toArt(this.#client.poseOf(player.entity, nowMs)), scenery?.cellWidth);
    this.#placeActors(nowMs);
    for (const actor of this.shown) actor.attend(player.pose);
    if (scenery) {
      scenery.drawBelow(camera, nowMs);
      drawSafeEdges(context, space.safeAreas, camera.bounds);
    } else if (isAwaited) {
      const { left, top, right, bottom } = camera.bounds;
      context.fillStyle = css(INK);
      context.fillRect(left, top, right - left, bottom - top);
    } else {
      terrain.draw(context, camera.bounds);
      terrain.drawLife(context, nowMs);
    }
    this.#drawFixtures(space, nowMs);
    effects.draw("ground", camera, nowMs);
    context.globalAlpha = 0.28;
    for (const actor of this.shown) actor.drawShadow(context);
    context.globalAlpha = 1;
    if (hovered) strokeRing(context, hovered, 10 * hovered.size, 0xffffff, 0.7);
    if (target) strokeRing(context, target, 10 * target.size, RINGS[this.view.standing(target.entity)], 1.3);
    for (const actor of this.shown) actor.draw(camera, nowMs);
    if (scenery) scenery.drawAbove(camera, nowMs);
    else if (!isAwaited) terrain.drawTreesBefore(context, this.shown);
    effects.draw("air", camera, nowMs);
    context.resetTransform();
    this.zones.draw(camera, space, player.pose);
    const companions = this.shown.filter(({ entity }) => this.isCompanion(entity));
    drawLabels(camera, this.shown, { view: this.view, player, noticed: [target, hovered], companions, nowMs });
    effects.draw("text", camera, nowMs);
  }

  #forgetOtherPlace() {
    const place = `${this.view.spaceKey} ${this.view.instance}`;
    if (place === this.#place) return;
    [this.#place, this.#departed] = [place, []];
    this.effects.clear();
  }

  /** @param {Entity} entity */
  #noticeRage(entity) {
    const actor = this.actors.get(entity.id);
    if (!actor || actor.isEnraged === isEnraged(entity)) return;
    actor.isEnraged = !actor.isEnraged;
    if (actor.isEnraged) showRage(this, actor, this.#client.timeMs);
  }

  /** @param {number} nowMs */
  #placeActors(nowMs) {
    const { left, top, right, bottom } = this.camera.bounds;
    this.#forgetFaded(nowMs);
    const all = [...this.actors.values(), ...this.#departed];
    for (const actor of all)
      actor.place(this.#client.poseOf(actor.entity, nowMs), this.camera, nowMs, this.scenery?.cellWidth);
    this.shown = all.filter(({ x, y, height, size }) => {
      const margin = Math.max(MARGIN, height, size * 10);
      return x > left - margin && x < right + margin && y > top && y < bottom + margin;
    });
    this.shown.sort((a, b) => a.depth - b.depth);
  }

  /** @type {(space: Space, nowMs: number) => void} */
  #drawFixtures({ portals, doors }, nowMs) {
    const { context, bounds } = this.camera;
    for (const box of new Set(boxesOf(portals.flatMap(({ area }) => area ?? []))))
      drawPortal(context, box, bounds, nowMs);
    for (const door of doors) {
      const moved = clamp((nowMs - (this.#doorMovedMs.get(door.key) ?? 0)) / DOOR_MS, 0, 1);
      drawDoor(context, door, bounds, this.view.isDoorOpen(door.key) ? moved : 1 - moved);
    }
  }

  /** @param {Entity} entity */
  #admit(entity) {
    this.actors.set(entity.id, new Actor(this.content, entity, this.#client.timeMs));
  }

  /** @param {Entity} entity */
  #dismiss(entity) {
    const actor = this.actors.get(entity.id);
    this.actors.delete(entity.id);
    if (!actor || actor.kind === ArchetypeKind.PROJECTILE) return;
    actor.leftMs = this.#client.timeMs;
    this.#forgetFaded(actor.leftMs);
    this.#departed.push(actor);
  }

  /** @param {number} nowMs */
  #forgetFaded(nowMs) {
    this.#departed = this.#departed.filter(({ leftMs = 0 }) => nowMs - leftMs < FADE_MS);
  }
}

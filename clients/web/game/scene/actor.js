// An entity as it is drawn.

import { ArchetypeKind, CELL, clamp, facingToward, PropertyKey } from "../../client/index.js";
import { lookOf, spriteOf } from "../art/bestiary.js";
import { css, RAGE, STEEL } from "../art/colour.js";
import { isMagic, itemIcon } from "../art/icons.js";
import { Pixels } from "../art/pixels.js";
import { elementOf } from "../art/words.js";
import { ownName } from "../attributes.js";
import { isEnraged, titleOf } from "../scripted.js";
import { toArt } from "./camera.js";
import { strokeRing } from "./effects.js";
import { glow } from "./glow.js";

/**
 * @import { Content, Entity, Point, Pose } from "../../client/index.js"
 * @import { Camera } from "./camera.js"
 */

export const FADE_MS = 250;
const SWING_MS = 260;
const FLINCH_MS = 110;
const FALL_MS = 220;
/** How far one walks in a frame of the walk. */
const STEP = CELL * 0.6;
/** Feet are drawn a little below the position, so that the body stands over its cell. */
const FOOT = 3;

const shadow = new Pixels({ left: -7, top: -3, width: 14, height: 6 });
shadow.oval(0, 0, 7, 2.8, 0x1d1630);

export class Actor {
  #content;
  #walked = 0;
  #isWalking = false;
  #facing = { isLeft: false, isBack: false };
  /** @type {Pose} */
  pose;
  /** Of the feet, in pixels of art. */
  x = 0;
  y = 0;
  /** The higher is drawn later. The dead lie under everyone. */
  depth = 0;
  /** @type {{startMs: number, endMs: number, aim?: Point, isBroken: boolean} | undefined} */
  cast;
  /** @type {{text: string, untilMs: number} | undefined} */
  speech;
  hurtMs = 0;
  diedMs = 0;
  /** @type {number | undefined} */
  leftMs;

  /**
   * @param {Content} content
   * @param {Entity} entity
   * @param {number} nowMs
   */
  constructor(content, entity, nowMs) {
    this.#content = content;
    this.entity = entity;
    this.enteredMs = nowMs;
    this.pose = { ...entity.positionAt(nowMs), facing: 0 };
    this.archetype = content.archetypes.get(entity.archetype);
    this.look = lookOf(content, entity.archetype, entity.name);
    this.isEnraged = isEnraged(entity);
  }

  get kind() {
    return this.archetype?.kind ?? ArchetypeKind.MONSTER;
  }

  get isCreature() {
    return this.kind !== ArchetypeKind.PROJECTILE && this.kind !== ArchetypeKind.GROUND_ITEM;
  }

  get height() {
    return this.isCreature ? this.look.height * this.look.size : 12;
  }

  get title() {
    return titleOf(this.entity);
  }

  get name() {
    const { name, archetype, attributes } = this.entity;
    const known = name || this.archetype?.name || archetype;
    return attributes ? ownName(known, attributes) : known;
  }

  /** @param {Content} content That of a reload. */
  takeContent(content) {
    this.#content = content;
    this.archetype = content.archetypes.get(this.entity.archetype);
    this.look = lookOf(content, this.entity.archetype, this.entity.name);
  }

  /**
   * @param {Pose} pose
   * @param {Camera} camera
   * @param {number} nowMs
   */
  place(pose, camera, nowMs) {
    const moved = Math.hypot(pose.x - this.pose.x, pose.y - this.pose.y);
    this.#isWalking = moved > 0.5;
    this.#walked += moved;
    const hasTurned = pose.facing !== this.pose.facing;
    this.pose = pose;
    const { x, y } = camera.snap(toArt(pose));
    this.x = x;
    this.y = y + FOOT;
    this.depth = this.entity.isDead ? 0 : y;
    if (this.cast && nowMs > this.cast.startMs + SWING_MS && nowMs < this.cast.endMs)
      this.cast.isBroken = this.#isWalking;
    if (this.cast?.isBroken || nowMs > (this.cast?.endMs ?? 0) + SWING_MS) this.cast = undefined;
    if (this.#isWalking || hasTurned) this.#face(pose.facing);
    else if (this.cast?.aim) this.#face(facingToward(pose, this.cast.aim));
  }

  /**
   * An NPC at rest turns to the player, and never shows its back.
   * @param {Point} player
   */
  attend(player) {
    if (this.kind !== ArchetypeKind.NPC || this.#isWalking) return;
    this.#face(facingToward(this.pose, player));
    this.#facing.isBack = false;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawShadow(context) {
    const size = this.isCreature ? this.look.size : 0.7;
    context.drawImage(shadow.image, this.x - 7 * size, this.y - 3 * size, 14 * size, 6 * size);
  }

  /** @type {(context: CanvasRenderingContext2D, nowMs: number) => void} */
  draw(context, nowMs) {
    const presence =
      this.leftMs === undefined ? (nowMs - this.enteredMs) / FADE_MS : 1 - (nowMs - this.leftMs) / FADE_MS;
    context.globalAlpha = this.kind === ArchetypeKind.PROJECTILE ? 1 : clamp(presence, 0, 1);
    if (this.kind === ArchetypeKind.PROJECTILE) this.#drawProjectile(context);
    else if (this.kind === ArchetypeKind.GROUND_ITEM) this.#drawLoot(context, nowMs);
    else if (this.entity.isDead) this.#drawCorpse(context, nowMs);
    else this.#drawCreature(context, nowMs);
    context.globalAlpha = 1;
  }

  /** @param {number} degrees */
  #face(degrees) {
    const [across, down] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
    this.#facing = { isLeft: Math.abs(across) < 0.2 ? this.#facing.isLeft : across < 0, isBack: down < -0.5 };
  }

  /** @param {number} nowMs */
  #spriteAt(nowMs) {
    const { isLeft, isBack } = this.#facing;
    const options = { isLeft, isBack, isHurt: nowMs - this.hurtMs < FLINCH_MS, isEnraged: this.isEnraged };
    if (this.cast) {
      const swung = (nowMs - Math.max(this.cast.endMs, this.cast.startMs + FLINCH_MS / 2)) / SWING_MS;
      return spriteOf(this.look, "attack", swung < 0 ? 0 : swung < 0.5 ? 1 : 2, options);
    }
    if (this.#isWalking) return spriteOf(this.look, "walk", Math.floor(this.#walked / STEP), options);
    return spriteOf(this.look, "idle", Math.floor((nowMs + Number(this.entity.id % 97n) * 130) / 520), options);
  }

  /** @type {(context: CanvasRenderingContext2D, nowMs: number) => void} */
  #drawCreature(context, nowMs) {
    const [art, { size }] = [this.#spriteAt(nowMs), this.look];
    if (this.isEnraged) this.#drawRage(context, nowMs);
    context.drawImage(
      art.image,
      this.x + art.left * size,
      this.y + art.top * size,
      art.width * size,
      art.height * size,
    );
    for (const key of this.entity.deadlines(PropertyKey.BUFFS).keys()) {
      const colour = elementOf(this.#content.buffs.get(key) ?? { key, name: "" }) ?? 0xffffff;
      this.#drawMotes(context, colour, 4, nowMs / 1100 + key.length / 7);
    }
    if (this.isEnraged) this.#drawMotes(context, 0xffa040, 14, nowMs / 700);
  }

  /** @type {(context: CanvasRenderingContext2D, nowMs: number) => void} */
  #drawRage(context, nowMs) {
    const [alpha, spread] = [context.globalAlpha, (nowMs / 900) % 1];
    glow(context, { x: this.x, y: this.y - this.height / 2 }, this.height, RAGE, 0.6 + Math.sin(nowMs / 160) * 0.2);
    for (const out of [spread, (spread + 0.5) % 1]) {
      context.globalAlpha = alpha * (1 - out);
      strokeRing(context, this, (7 + out * 11) * this.look.size, RAGE, 2.5);
    }
    context.globalAlpha = alpha;
  }

  /** @type {(context: CanvasRenderingContext2D, colour: number, count: number, rounds: number) => void} */
  #drawMotes(context, colour, count, rounds) {
    context.fillStyle = css(colour);
    for (let mote = 0; mote < count; mote++) {
      const risen = (rounds + mote / count) % 1;
      const x = this.x + Math.sin(mote * 2.4 + risen * 5) * 8 * this.look.size;
      context.fillRect(x, this.y - risen * this.height, 1.5, 1.5);
    }
  }

  /** @type {(context: CanvasRenderingContext2D, nowMs: number) => void} */
  #drawCorpse(context, nowMs) {
    const [art, { size, height }] = [spriteOf(this.look, "idle", 0), this.look];
    const [fallen, isUpright] = [clamp((nowMs - this.diedMs) / FALL_MS, 0, 1), height > 20];
    context.save();
    context.globalAlpha *= 1 - fallen * 0.3;
    context.translate(this.x, this.y - (height * size * (1 - fallen * 0.5)) / 2);
    context.rotate(-fallen * (isUpright ? Math.PI / 2 : Math.PI));
    context.scale(size, size);
    context.drawImage(art.image, art.left, art.top + height / 2);
    context.restore();
  }

  /** @type {(context: CanvasRenderingContext2D, nowMs: number) => void} */
  #drawLoot(context, nowMs) {
    const key = this.archetype?.item ?? "";
    const art = itemIcon(key, this.#content.items.get(key));
    const toss = Math.sin(clamp((nowMs - this.enteredMs) / 400, 0, 1) * Math.PI) * 12;
    const y = this.y - 7 - toss - Math.sin(nowMs / 300 + this.x) * 1.2;
    glow(context, { x: this.x, y }, 13, 0xffe08a, 0.55);
    context.drawImage(art.image, this.x - 6, y - 6, 12, 12);
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawProjectile(context) {
    const skill = this.#content.skills.get(this.archetype?.skills[0] ?? "");
    const colour = (skill && elementOf(skill)) ?? STEEL;
    context.save();
    context.translate(this.x, this.y - 9);
    context.rotate((this.pose.facing * Math.PI) / 180);
    context.fillStyle = css(colour, 0.45);
    context.fillRect(-20, -1, 16, 2);
    if (skill && isMagic(skill)) {
      glow(context, { x: 0, y: 0 }, 14, colour, 1);
      context.fillStyle = "#fff";
    } else {
      context.fillStyle = "#f0dcb0";
      context.fillRect(-10, -0.5, 10, 1);
      context.fillStyle = css(colour);
    }
    context.fillRect(-1.5, -1.5, 3, 3);
    context.restore();
  }
}

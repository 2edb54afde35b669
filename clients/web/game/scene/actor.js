// An entity as it is drawn.

import { ArchetypeKind, CELL, clamp, facingToward } from "../../client/index.js";
import { lookOf, spriteOf } from "../art/bestiary.js";
import { imageOf } from "../art/images.js";
import { Pixels, TILE } from "../art/pixels.js";
import { sheetOf } from "../art/sheets.js";
import { ownName } from "../attributes.js";
import { isEnraged, titleOf } from "../scripted.js";
import { drawBuffs, drawRage } from "./auras.js";
import { toArt } from "./camera.js";
import { Puppet } from "./puppet.js";
import { drawBolt, drawTrinket, ownIcon } from "./things.js";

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
const HIDDEN_ALPHA = 0.45;

const shadow = new Pixels({ left: -7, top: -3, width: 14, height: 6 });
shadow.oval(0, 0, 7, 2.8, 0x1d1630);

export class Actor {
  #content;
  #walked = 0;
  #isWalking = false;
  /** When its last cast took effect. A sheet's attack may outlast `cast`. */
  #swungMs = 0;
  #facing = { isLeft: false, isBack: false };
  /** Its position, in pixels of art. */
  #at = { x: 0, y: 0 };
  /**
   * From the world's own sprite sheet. Without it, `look` is drawn.
   * @type {Puppet | undefined}
   */
  #puppet;
  /**
   * The world's own, of a ground item.
   * @type {import("./things.js").Icon | undefined}
   */
  #icon;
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
    this.#loadArt();
  }

  get kind() {
    return this.archetype?.kind ?? ArchetypeKind.MONSTER;
  }

  get isCreature() {
    return this.kind !== ArchetypeKind.PROJECTILE && this.kind !== ArchetypeKind.GROUND_ITEM;
  }

  get height() {
    return this.#puppet?.height ?? (this.isCreature ? this.look.height * this.look.size : 12);
  }

  /** How wide it is beside a person. */
  get size() {
    return this.#puppet ? Math.max(this.#puppet.width / TILE, 0.7) : this.look.size;
  }

  /** Whether it is drawn from the world's own sprite sheet. */
  get hasSheet() {
    return this.#puppet !== undefined;
  }

  get title() {
    return this.#content.translate(titleOf(this.entity));
  }

  get name() {
    const { name, archetype, attributes } = this.entity;
    const known = name || (this.archetype ? this.#content.nameOf(this.archetype) : archetype);
    return attributes ? ownName(known, attributes) : known;
  }

  /** @param {Content} content That of a reload. */
  takeContent(content) {
    this.#content = content;
    this.archetype = content.archetypes.get(this.entity.archetype);
    this.look = lookOf(content, this.entity.archetype, this.entity.name);
    this.#loadArt();
  }

  /** What it has now stays until the new art has come. */
  async #loadArt() {
    const [content, { sprite, icon } = {}] = [this.#content, this.archetype?.details];
    const sheet = await sheetOf(content, sprite);
    const image = !sheet && icon && this.kind === ArchetypeKind.GROUND_ITEM ? await imageOf(content, icon) : undefined;
    if (content !== this.#content) return;
    this.#puppet = sheet && new Puppet(sheet);
    if (this.#walked > 0) this.#puppet?.face(this.pose.facing);
    this.#icon = icon && image && { ...icon, image };
  }

  /**
   * @param {Pose} pose
   * @param {Camera} camera
   * @param {number} nowMs
   * @param {number} [cellWidth] In the pixels of the map's own scenery, if it has any.
   */
  place(pose, camera, nowMs, cellWidth) {
    const moved = Math.hypot(pose.x - this.pose.x, pose.y - this.pose.y);
    this.#isWalking = moved > 0.5;
    this.#walked += moved;
    const hasTurned = pose.facing !== this.pose.facing;
    this.pose = pose;
    const { x, y } = camera.snap(toArt(pose));
    this.#at = { x, y };
    this.#puppet?.fit(cellWidth);
    this.x = x;
    this.y = y + (this.#puppet ? this.#puppet.foot - 1 : FOOT);
    this.depth = this.entity.isDead ? 0 : y;
    if (this.cast && nowMs > this.cast.startMs + SWING_MS && nowMs < this.cast.endMs)
      this.cast.isBroken = this.#isWalking;
    if (this.cast && nowMs >= this.cast.endMs) this.#swungMs = this.cast.endMs;
    if (this.cast?.isBroken || nowMs > (this.cast?.endMs ?? 0) + SWING_MS) this.cast = undefined;
    if (this.#isWalking || hasTurned) this.#face(pose.facing);
    else if (this.cast?.aim) this.#face(facingToward(pose, this.cast.aim));
  }

  /**
   * An NPC at rest turns to the player. In the game's own art it never shows its back.
   * @param {Point} player
   */
  attend(player) {
    if (this.kind !== ArchetypeKind.NPC || this.#isWalking) return;
    this.#face(facingToward(this.pose, player));
    this.#facing.isBack = false;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawShadow(context) {
    // A thing in the world's own art may be flat, or have a shadow painted in.
    if (this.#puppet && (this.kind === ArchetypeKind.PROP || !this.isCreature)) return;
    const size = this.isCreature ? this.size : 0.7;
    context.drawImage(shadow.image, this.x - 7 * size, this.y - 3 * size, 14 * size, 6 * size);
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  draw(camera, nowMs) {
    const { context } = camera;
    const presence =
      this.leftMs === undefined ? (nowMs - this.enteredMs) / FADE_MS : 1 - (nowMs - this.leftMs) / FADE_MS;
    context.globalAlpha = this.kind === ArchetypeKind.PROJECTILE ? 1 : clamp(presence, 0, 1);
    if (this.entity.isHidden) context.globalAlpha *= HIDDEN_ALPHA;
    if (this.kind === ArchetypeKind.PROJECTILE) this.#drawProjectile(camera, nowMs);
    else if (this.kind === ArchetypeKind.GROUND_ITEM) this.#drawLoot(camera, nowMs);
    else if (this.entity.isDead) this.#drawCorpse(camera, nowMs);
    else this.#drawCreature(camera, nowMs);
    context.globalAlpha = 1;
  }

  /** @param {number} degrees */
  #face(degrees) {
    this.#puppet?.face(degrees);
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

  /** @type {(puppet: Puppet, nowMs: number) => [animation: string, elapsedMs: number]} */
  #animationAt({ sheet }, nowMs) {
    // The swing is held at its first frame until the cast time is over.
    const swungMs = nowMs - (this.cast?.endMs ?? this.#swungMs);
    if (sheet.durationMs("attack") > Math.max(swungMs, 0)) return ["attack", swungMs];
    return [this.#isWalking ? "walk" : "idle", nowMs + Number(this.entity.id % 97n) * 130];
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  #drawCreature(camera, nowMs) {
    const [{ context }, puppet] = [camera, this.#puppet];
    if (this.isEnraged) drawRage(context, this, nowMs);
    if (puppet) {
      const animation = this.#animationAt(puppet, nowMs);
      puppet.draw(camera, this.#at, ...animation);
      if (nowMs - this.hurtMs < FLINCH_MS) {
        context.globalCompositeOperation = "lighter";
        puppet.draw(camera, this.#at, ...animation);
        context.globalCompositeOperation = "source-over";
      }
    } else {
      const [{ image, left, top, width, height }, { size }] = [this.#spriteAt(nowMs), this.look];
      context.drawImage(image, this.x + left * size, this.y + top * size, width * size, height * size);
    }
    drawBuffs(context, this.#content, this, nowMs);
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  #drawCorpse(camera, nowMs) {
    const [{ context }, { height }, puppet] = [camera, this, this.#puppet];
    if (puppet?.sheet.durationMs("death")) return puppet.draw(camera, this.#at, "death", nowMs - this.diedMs);
    const fallen = clamp((nowMs - this.diedMs) / FALL_MS, 0, 1);
    context.save();
    context.globalAlpha *= 1 - fallen * 0.3;
    context.translate(this.x, this.y - (height * (1 - fallen * 0.5)) / 2);
    context.rotate(-fallen * (height > 20 * this.size ? Math.PI / 2 : Math.PI));
    context.translate(0, height / 2);
    if (puppet) {
      puppet.draw(camera, { x: 0, y: -puppet.foot }, "idle", 0);
    } else {
      const art = spriteOf(this.look, "idle", 0);
      context.scale(this.size, this.size);
      context.drawImage(art.image, art.left, art.top);
    }
    context.restore();
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  #drawLoot(camera, nowMs) {
    const toss = Math.sin(clamp((nowMs - this.enteredMs) / 400, 0, 1) * Math.PI) * 12;
    if (this.#puppet) return this.#puppet.draw(camera, { x: this.x, y: this.#at.y - toss }, "idle", nowMs);
    const y = this.y - 7 - toss - Math.sin(nowMs / 300 + this.x) * 1.2;
    const key = this.archetype?.item ?? "";
    drawTrinket(camera, { x: this.x, y }, this.#icon ?? ownIcon(key, this.#content.items.get(key)));
  }

  /** @type {(camera: Camera, nowMs: number) => void} */
  #drawProjectile(camera, nowMs) {
    if (this.#puppet) return this.#puppet.drawFlying(camera, this.#at, this.pose.facing, nowMs - this.enteredMs);
    drawBolt(camera.context, this, this.pose.facing, this.#content.skills.get(this.archetype?.skills[0] ?? ""));
  }
}

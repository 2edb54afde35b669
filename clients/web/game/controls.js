// The pointer and the keys. Keys are known by their place, so they work in any layout.

import { cellOf, centreOf, doorHolds, facingToward, PropertyKey } from "../client/index.js";
import { toArt } from "./scene/camera.js";
import { ripple } from "./scene/effects.js";

/**
 * @import { Point } from "../client/index.js"
 * @import { Game } from "./game.js"
 */

/** How often a held pointer gives a new destination. */
const STEER_MS = 250;
const ZOOM_PAUSE_MS = 150;
const DIRECTIONS = new Map(
  Object.entries({
    KeyW: [0, -1],
    KeyA: [-1, 0],
    KeyS: [0, 1],
    KeyD: [1, 0],
    ArrowUp: [0, -1],
    ArrowLeft: [-1, 0],
    ArrowDown: [0, 1],
    ArrowRight: [1, 0],
  }),
);

export class Controls {
  #game;
  /** @type {Map<string, () => void>} */
  #shortcuts = new Map();
  /** @type {((code: string) => (() => void) | undefined)[]} */
  #claims = [];
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {number | undefined} */
  #heading;
  /**
   * On the page.
   * @type {Point | undefined}
   */
  #pointer;
  /** Infinite unless the pointer is held down on the ground. */
  #nextSteerMs = Infinity;
  #zoomedMs = 0;
  #canMove = true;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    const { camera } = game.stage;
    const { canvas } = camera;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#point(event));
    canvas.addEventListener("pointerleave", () => this.#point(undefined));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    // Or the tap on an NPC would go on to click the answer that has appeared under the finger.
    canvas.addEventListener("touchend", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#zoom(event), { passive: true });
    addEventListener("pointerup", () => this.#stopSteering());
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#held.delete(event.code) && this.#steer());
    // A key that is let go elsewhere is never reported.
    addEventListener("blur", () => this.#letGo());
    this.bind("Space", () => game.orders.attackNearest());
    this.bind("KeyE", () => game.orders.useNearest());
    this.bind("Equal", () => camera.zoom(1));
    this.bind("Minus", () => camera.zoom(-1));
    this.bind("Escape", () => {
      game.target = undefined;
      game.orders.cancel();
    });
  }

  /** The position in the world that is under the pointer. */
  get pointed() {
    return this.#pointer && this.#game.stage.camera.positionUnder(this.#pointer);
  }

  /**
   * @param {string} code As in `KeyboardEvent.code`.
   * @param {() => void} action
   */
  bind(code, action) {
    this.#shortcuts.set(code, action);
  }

  /**
   * Lets a panel take keys from their shortcuts while it is open.
   * @param {(code: string) => (() => void) | undefined} claim Gives what the key does, if it is taken.
   */
  claim(claim) {
    this.#claims.push(claim);
  }

  /**
   * Call it in each frame.
   * @param {number} nowMs
   */
  advance(nowMs) {
    const [{ pointed }, couldMove] = [this, this.#canMove];
    this.#canMove = this.#game.view.player?.number(PropertyKey.SPEED) !== 0;
    // A key that was held through a stun walks on.
    if (this.#canMove && !couldMove && this.#heading !== undefined) this.#game.orders.walk(this.#heading);
    if (!pointed || nowMs < this.#nextSteerMs) return;
    this.#nextSteerMs = nowMs + STEER_MS;
    this.#game.orders.moveTo(pointed);
  }

  /** @param {PointerEvent | undefined} event */
  #point(event) {
    this.#pointer = event && { x: event.clientX, y: event.clientY };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { stage, orders, client, view } = this.#game;
    this.#point(event);
    // With its click prevented, a tap does not take the keyboard from a field.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const position = stage.camera.positionUnder({ x: event.clientX, y: event.clientY });
    const [actor, cell] = [stage.actorAt(position), cellOf(position)];
    const door = view.space?.doors.find((it) => it.byHand && doorHolds(it, cell.x, cell.y));
    if (actor) return orders.engage(actor);
    if (door) return orders.workDoor(door);
    orders.moveTo(position);
    this.#nextSteerMs = client.timeMs + 2 * STEER_MS;
    stage.effects.add(client.timeMs, ripple(toArt(centreOf(cell)), 0xffffff));
  }

  /** @param {WheelEvent} event */
  #zoom({ deltaY, timeStamp }) {
    if (timeStamp - this.#zoomedMs < ZOOM_PAUSE_MS) return;
    this.#zoomedMs = timeStamp;
    this.#game.stage.camera.zoom(-Math.sign(deltaY));
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const { code, target } = event;
    const isTyping = target instanceof Element && target.matches("input, select, textarea");
    const pressesButton = target instanceof HTMLButtonElement && (code === "Space" || code === "Enter");
    if (isTyping || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = this.#claims.map((claim) => claim(code)).find(Boolean) ?? this.#shortcuts.get(code);
    if (!DIRECTIONS.has(code) && !action) return;
    event.preventDefault();
    if (event.repeat) return;
    action?.();
    if (DIRECTIONS.has(code)) this.#held.add(code);
    this.#steer();
  }

  #stopSteering() {
    this.#nextSteerMs = Infinity;
  }

  #letGo() {
    this.#stopSteering();
    this.#held.clear();
    this.#steer();
  }

  #steer() {
    const steps = [...this.#held].map((code) => DIRECTIONS.get(code) ?? [0, 0]);
    const [x, y] = [0, 1].map((axis) => Math.sign(steps.reduce((sum, step) => sum + step[axis], 0)));
    const heading = x === 0 && y === 0 ? undefined : facingToward({ x: 0, y: 0 }, { x, y });
    if (heading !== this.#heading) this.#game.orders.walk(heading);
    this.#heading = heading;
  }
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../client/codec.js";
import { Entity, mergeProperties } from "../client/entity.js";
import { Content, Grid, Motion, PropertyKey } from "../client/index.js";
import { Smoothing } from "../client/smoothing.js";
import { View } from "../client/view.js";
import { cases, enumValue, fromHex, fromJson, mapOf } from "./fixtures.js";

/** @import { Attributes, Stack } from "../client/index.js" */

/** @type {(actual: number[], expected: number[], what: string) => void} */
function assertNear(actual, expected, what) {
  assert.ok(
    actual.every((value, at) => Math.abs(value - expected[at]) <= 0.001),
    `${what}: ${actual} is not ${expected}`,
  );
}

/** @param {unknown} json */
const motionOf = (json) => /** @type {Motion} */ (Motion.from(fromJson("Motion", json)));

for (const { name, from, hex, envelope, decodeOnly, invalid } of cases("frames")) {
  // The length in a header is TCP's business, and on WebSocket the browser's.
  if (invalid && hex.length === 8) continue;
  test(`frame: ${name}`, () => {
    const [type, bytes] = [from === "client" ? "ClientEnvelope" : "ServerEnvelope", fromHex(hex).slice(4)];
    const as = /** @type {"ClientEnvelope"} */ (type);
    if (invalid) return assert.throws(() => decode(as, bytes));
    assert.deepEqual(decode(as, bytes), fromJson(type, envelope));
    if (!decodeOnly) assert.deepEqual(encode(as, fromJson(type, envelope)), bytes);
  });
}

for (const { name, motion: json, endMs, samples, invalid } of cases("motions")) {
  test(`motion: ${name}`, () => {
    const motion = motionOf(json);
    if (invalid) return assert.equal(motion, undefined);
    assert.equal(motion.endMs, endMs);
    for (const [timeMs, x, y, facing] of samples) {
      assert.deepEqual({ ...motion.positionAt(timeMs), facing: motion.facingAt(timeMs) }, { x, y, facing });
    }
  });
}

for (const { name, map, rows, points } of cases("maps")) {
  test(`map: ${name}`, () => {
    const grid = new Grid(fromJson("Map", map));
    /** @param {number} y */
    const rowAt = (y) => Array.from({ length: grid.width }, (_, x) => (grid.isWalkable(x, y) ? "." : "#")).join("");
    assert.deepEqual(
      Array.from({ length: grid.height }, (_, y) => rowAt(y)),
      rows,
    );
    for (const {
      at: [x, y],
      height,
      scene,
    } of points) {
      assertNear(
        [grid.heightAt({ x, y }), ...Object.values(grid.toScene({ x, y }))],
        [height, ...scene],
        `at ${x}, ${y}`,
      );
    }
  });
}

/** @type {(name: string, subject: any, detail: any) => string[]} */
function describeEvent(name, subject, detail) {
  if (name === "view") return [];
  if (name === "custom") return [`custom ${detail.id} ${subject.name}`];
  if (name === "door") return [`door ${subject} ${detail ? "open" : "closed"}`];
  if (name === "inventory") return [`inventory ${subject.version}`];
  if (name === "change")
    return [["changed", subject.id, ...Object.keys(detail).filter((key) => detail[key])].join(" ")];
  return [`${{ enter: "entered", leave: "left" }[name] ?? name} ${subject.id}`];
}

/** @type {(view: View, expected: any) => void} */
function checkView(view, { you, space, complete, entities, openDoors }) {
  assert.deepEqual([view.you, view.spaceKey, view.isComplete], [BigInt(you), space, complete]);
  const wanted = entities.map((/** @type {any} */ json) => {
    const entity = new Entity(BigInt(json.entity), json.archetype, motionOf(json.motion));
    mergeProperties(entity, fromJson("Enter", json).properties);
    return [entity.id, entity];
  });
  assert.deepEqual(view.entities, new Map(wanted));
  assert.deepEqual(
    (view.space?.doors ?? []).map(({ key }) => key).filter((key) => view.isDoorOpen(key)),
    openDoors,
  );
}

/** @param {Attributes | undefined} attributes */
function plainAttributes(attributes) {
  if (!attributes) return null;
  const { data = null, bonus, bound, revision } = attributes;
  const amounts = Array.from(bonus, ([stat, amount]) => [stat, Number(amount)]);
  return { data, bonus: Object.fromEntries(amounts), bound, revision: Number(revision) };
}

/** @param {View} view */
function plainItems({ inventory, entities }) {
  /** @type {Record<string, unknown>} */
  const items = {};
  /** @type {(place: string, stacks?: readonly Stack[]) => void} */
  const add = (place, stacks = []) => {
    for (const { id, attributes } of stacks) items[`${id} ${place}`] = plainAttributes(attributes);
  };
  add("owned", inventory?.stacks);
  for (const offer of [inventory?.offer, ...(inventory?.offersReceived ?? [])])
    add(`in offer ${offer?.id}`, offer?.stacks);
  for (const { id, equipment, attributes } of entities.values()) {
    add(`worn by ${id}`, equipment);
    if (attributes) items[`${id} on the ground`] = plainAttributes(attributes);
  }
  return items;
}

for (const { name, manifest, steps } of cases("mirror")) {
  test(`mirror: ${name}`, () => {
    /** @type {string[]} */
    const events = [];
    const view = new View((kind, ...details) => events.push(...describeEvent(kind, details[0], details.at(1))));
    view.content = new Content(fromJson("Manifest", manifest), new Map());
    for (const step of steps) {
      if (step.interrupt) view.interrupt();
      for (const message of step.messages ?? []) view.apply(fromJson("ServerMessage", message));
      assert.deepEqual(events.splice(0), step.events);
      if (step.view) checkView(view, step.view);
      for (const [id, expected] of Object.entries(step.scripted ?? {})) {
        const entity = view.entities.get(BigInt(id));
        assert.deepEqual({ ...entity?.scripted, ...entity?.ownScripted }, expected);
      }
      if (step.items) assert.deepEqual(plainItems(view), step.items);
      if (step.channels) assert.deepEqual(view.player?.channels, step.channels);
    }
  });
}

/** @type {(map: string[], movement: string) => View} */
function viewOn(map, movement) {
  const whole = { width: map[0].length, height: map.length };
  const doors = map.flatMap((row, y) =>
    [...row].flatMap((cell, x) => {
      const own = { x, y, width: 1, height: 1 };
      return cell === "D" ? { area: own, parts: [] } : cell === "P" ? { area: whole, parts: [own] } : [];
    }),
  );
  const manifest = fromJson("Manifest", { movement: enumValue(movement), spaces: [{ doors }] });
  return Object.assign(new View(() => {}), { content: new Content(manifest, new Map([["", new Grid(mapOf(map))]])) });
}

for (const { name, own, latencyMs, movement, speed, map, motion: first, steps } of cases("smoothing")) {
  test(`smoothing: ${name}`, () => {
    const [view, entity] = [viewOn(map, movement), new Entity(1n, "hero", motionOf(first))];
    entity.properties.set(PropertyKey.SPEED, BigInt(speed));
    view.entities.set(entity.id, entity);
    view.you = own ? entity.id : 2n;
    const smoothing = new Smoothing(view, { latencyMs });
    smoothing.handleMotion(0, entity);
    for (const { at, motion, command, result, pose } of steps) {
      if (motion) smoothing.handleMotion(at, Object.assign(entity, { motion: motionOf(motion) }));
      if (command) smoothing.handleCommand(at, fromJson("Command", command));
      if (result) smoothing.handleResult(at, fromJson("CommandResult", result));
      if (pose) assertNear(Object.values(smoothing.poseOf(at, entity)), pose, `at ${at} ms`);
    }
  });
}

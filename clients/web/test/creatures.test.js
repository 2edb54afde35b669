import assert from "node:assert/strict";
import { test } from "node:test";
import { Content } from "../client/index.js";
import { View } from "../client/view.js";
import { cases, fromJson } from "./fixtures.js";

/** @type {(expected: object, read: (key: string) => number) => object} */
const byKey = (expected, read) => Object.fromEntries(Object.keys(expected).map((key) => [key, read(key)]));

/** @type {unknown} */
let lastManifest;
for (const { name, manifest = lastManifest, space, entities, standings, reads = {} } of cases("creatures")) {
  lastManifest = manifest;
  test(`creatures: ${name}`, () => {
    const view = new View(() => {});
    view.takeContent(new Content(fromJson("Manifest", manifest), new Map()));
    view.apply(fromJson("ServerMessage", { viewReset: { you: "1", space } }));
    for (const it of entities) view.apply(fromJson("ServerMessage", { enter: { ...it, motion: { start: {} } } }));
    /** @param {string | number} id */
    const entity = (id) => view.entities.get(BigInt(id)) ?? assert.fail(`${id} is not in view`);
    for (const [a, b, expected] of standings) {
      const both = [view.standing(entity(a), entity(b)), view.standing(entity(b), entity(a))];
      assert.deepEqual(both, [expected, expected], `${a} and ${b}`);
    }
    for (const [id, expected] of Object.entries(reads)) {
      const it = entity(id);
      view.you = it.id;
      /** @type {Record<string, unknown>} */
      const found = {
        faction: view.factionOf(it)?.key ?? null,
        skills: view.skills,
        owner: String(it.owner),
        hidden: it.isHidden,
        stats: byKey(expected.stats ?? {}, (key) => it.stat(key)),
        stacks: byKey(expected.stacks ?? {}, (key) => it.stacks(key)),
      };
      for (const key of Object.keys(expected)) assert.deepEqual(found[key], expected[key], `${key} of ${id}`);
    }
  });
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../client/codec.js";
import { PropertyKey } from "../client/index.js";
import { writeTable } from "../client/script.js";
import { readDialogue, readQuests, readShop } from "../game/scripted.js";
import { inTheWorld, YOU } from "./gateway.js";

/** @type {(name: string, body: (context: any) => Promise<void>) => void} */
const scene = test;

const AWKWARD = JSON.parse(`{"__proto__": {"polluted": true}, "": [false, 0, "", [], {}], "constructor": -1.5}`);

scene("plain values go there and back, under any key", async (context) => {
  const { client, sockets } = await inTheWorld(context);
  /** @type {unknown[]} */
  const heard = [];
  client.on("custom", (event, entity) => heard.push([event, entity?.id]));
  client.request("echo", { ...AWKWARD, npc: YOU, absent: undefined });
  const [{ custom, operation }] = sockets[0].commands;
  sockets[0].tell({ custom }, { event: { entity: YOU, custom } }, { event: { entity: 5n, custom } });
  const event = { name: "echo", fields: { ...AWKWARD, npc: "9223372036854775809" } };
  assert.deepEqual(heard, [
    [event, undefined],
    [event, YOU],
  ]);
  assert.notEqual(operation, 0n);
});

scene("a value that scripts cannot take is named, and not sent", async (context) => {
  const { client, sockets } = await inTheWorld(context);
  /** @type {unknown[]} */
  const loop = [];
  loop.push(loop);
  for (const bad of [Number.NaN, Infinity, null, undefined, new Date(), new Map(), () => {}]) {
    await assert.rejects(client.request("buy", { wares: [1, bad] }), /TypeError: buy\.wares\[1\] is not a boolean/);
  }
  await assert.rejects(client.request("buy", { loop }), /nested more than 16 deep/);
  await assert.rejects(client.request("buy", /** @type {any} */ ([1])), /buy is not a plain object/);
  assert.deepEqual(sockets[0].commands, []);
});

scene("scripted properties change only when their values do", async (context) => {
  const { client, sockets } = await inTheWorld(context);
  let changes = 0;
  client.on("change", () => changes++);
  /** @type {(key: number, fields: object) => void} */
  const set = (key, fields) =>
    sockets[0].tell({ update: { entity: YOU, properties: [{ key, table: { fields: writeTable(fields, "") } }] } });
  set(PropertyKey.SCRIPTED, AWKWARD);
  set(PropertyKey.SCRIPTED, { constructor: -1.5, ...AWKWARD });
  set(PropertyKey.OWN_SCRIPTED, { quests: {} });
  set(PropertyKey.OWN_SCRIPTED, { quests: [] });
  const { player } = client.view;
  assert.deepEqual([changes, player?.scripted, player?.ownScripted], [3, AWKWARD, { quests: [] }]);
  assert.equal(player?.deadlines(PropertyKey.SCRIPTED).size, 0);
});

test("the codec bounds nesting, and reads a map's entry that has no value", () => {
  /** @type {(depth: number) => import("../client/protocol.js").ScriptValue} */
  const nest = (depth) => (depth === 0 ? {} : { list: { items: [nest(depth - 1)] } });
  assert.deepEqual(decode("ScriptValue", encode("ScriptValue", nest(50))), nest(50));
  assert.throws(() => decode("ScriptValue", encode("ScriptValue", nest(51))), /nested more than 100 deep/);
  assert.deepEqual(decode("ScriptTable", Uint8Array.of(10, 3, 10, 1, 97)).fields, new Map([["a", {}]]));
});

test("the game leaves out what has another shape", () => {
  const dialogue = { npc: "7", speaker: "Odo", text: "Hello.", options: ["Bye."] };
  assert.deepEqual(readDialogue(dialogue), { ...dialogue, npc: 7n });
  for (const flaw of [
    { npc: 7 },
    { npc: "x" },
    { speaker: [] },
    { text: {} },
    { options: "a" },
    { options: ["a", 1] },
  ]) {
    assert.equal(readDialogue({ ...dialogue, ...flaw }), undefined);
  }

  assert.equal(readShop({ npc: "7", wares: {} }), undefined);
  const wares = [1, undefined, [], { item: 2 }, { item: "ham", buy: 0, sell: 0.5 }, { item: "hat", buy: -1, sell: 3 }];
  assert.deepEqual(readShop({ npc: "7", wares })?.wares, [
    { item: "ham", buy: 0n, sell: undefined },
    { item: "hat", buy: undefined, sell: 3n },
  ]);

  const stacks = [
    { item: "tail", count: 2n },
    { item: "tail", count: 1n },
    { item: "tail", count: 1n, worn: "head" },
  ];
  const goals = ["x", { text: "a", need: 5 }, { text: "b", need: 5, have: 9 }, { text: "c", need: 5, item: "tail" }];
  const quests = [true, { key: "k" }, { key: "k", title: "Rats", goals }];
  assert.deepEqual(readQuests("none", undefined), []);
  assert.deepEqual(
    readQuests(quests, decode("Inventory", encode("Inventory", { stacks }))).map((it) => it.goals),
    [
      [
        { text: "b", need: 5, have: 5 },
        { text: "c", need: 5, have: 3 },
      ],
    ],
  );
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { assetsOf, inTheWorld, PIT, YOU } from "./gateway.js";

/** @type {(name: string, body: (context: any) => Promise<void>) => void} */
const scene = test;

const CAVE = ["#.", ".."];

/** @param {any} context */
async function playing(context) {
  const made = await inTheWorld(context);
  made.client.on("content", ({ manifest }) => made.events.push(manifest.world));
  return made;
}

scene("a map that a reload leaves alone is the same object", async (context) => {
  const { client, sockets, events } = await playing(context);
  const { grid } = client.view;
  sockets[0].reload(assetsOf("Second", { pit: PIT, cave: CAVE }));
  await client.fetchContent();
  assert.deepEqual([events, client.view.grid === grid], [["Second"], true]);
});

scene("a view may run ahead of the content", async (context) => {
  const { client, sockets, events } = await playing(context);
  const enter = {
    entity: YOU,
    archetype: "unheard of",
    motion: { start: { x: 128, y: 128 } },
    properties: [{ key: 37, integer: 512n }],
  };
  sockets[0].tell({ viewReset: { you: YOU, space: "cave", edition: 2n } }, { enter }, { viewComplete: {} });
  client.moveTo({ x: 300, y: 300 });
  client.walk(90);
  const { view } = client;
  assert.deepEqual(
    [view.edition, view.space, view.isOpen(1, 1), view.isDoorOpen("gate")],
    [2n, undefined, false, false],
  );
  assert.deepEqual(view.player && client.poseOf(view.player), { x: 128, y: 128, facing: 0 });
  sockets[0].reload(assetsOf("Second", { cave: CAVE }));
  await client.fetchContent();
  assert.deepEqual([events, view.isOpen(1, 1)], [["Second"], true]);
});

scene("a door that a snapshot does not name is as the newest content has it", async (context) => {
  const { client, sockets, events } = await playing(context);
  sockets[0].reload(assetsOf("Shut", { pit: PIT }, [{ key: "gate" }]));
  await client.fetchContent();
  client.on("door", (key, isOpen) => events.push(`${key} ${isOpen}`));
  sockets[0].tell({ doorState: { door: "gate", open: true } });
  sockets[0].admit();
  sockets[0].reload(assetsOf("Open", { pit: PIT }, [{ key: "gate", open: true }]));
  await client.fetchContent();
  assert.deepEqual(events, ["Shut", "gate true", "gate false", "Open", "gate true"]);
});

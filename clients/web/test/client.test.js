import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, DisconnectReason, Refusal, ResultCode } from "../client/index.js";
import { inTheWorld, loggedIn, Socket, settle, YOU } from "./gateway.js";

/** @type {(name: string, body: (context: any) => Promise<void>) => void} */
const scene = test;

scene("enters with the content, and with ids exact", async (context) => {
  const { client } = await inTheWorld(context);
  assert.deepEqual(
    [client.view.player?.id, client.view.content?.manifest.world, client.view.grid?.width],
    [YOU, "Pit", 4],
  );
});

scene("refuses an asset that does not match its hash", async (context) => {
  const { client, sockets } = await loggedIn(context);
  sockets[0].assets[1].bytes = Uint8Array.of(1, 2, 3);
  await assert.rejects(client.enterWorld(), /does not match its hash/);
});

scene("a command gives its own result, in any order", async (context) => {
  const { client, sockets } = await inTheWorld(context);
  const [first, second, third] = [client.pickUp(1n), client.stop(), client.say("hi")];
  const results = [
    [2n, ResultCode.CORRECTED],
    [1n, ResultCode.RESERVED],
    [3n, 999],
  ];
  sockets[0].tell(...results.map(([number, code]) => ({ result: { number: BigInt(number), code: Number(code) } })));
  await assert.rejects(first, { code: ResultCode.RESERVED });
  await assert.rejects(third, { code: ResultCode.INTERRUPTED });
  assert.equal((await second).code, ResultCode.CORRECTED);
});

scene("what the protocol cannot carry is refused, and not sent", async (context) => {
  const { client, sockets, events } = await inTheWorld(context);
  await assert.rejects(client.say("a".repeat(20_000)), /over the limit/);
  await assert.rejects(client.drop(0n, 2n ** 64n + 5n), /does not fit/);
  await assert.rejects(client.moveTo({ x: Number.NaN, y: 0 }), RangeError);
  assert.deepEqual([sockets[0].commands, events], [[], []]);
});

scene("a resume goes to the next gateway", async (context) => {
  const { sockets, pass } = await inTheWorld(context, ["a", "b"]);
  sockets[0].onclose();
  pass(50);
  assert.equal(sockets[1].url, "b");
});

scene("the pause between attempts doubles, and they end", async (context) => {
  const { sockets, events, pass } = await inTheWorld(context);
  context.mock.method(Math, "random", () => 0);
  const pauses = [];
  for (sockets[0].onclose(); !events.includes("end"); sockets.at(-1)?.onclose()) {
    let waitedMs = 0;
    for (const before = sockets.length; sockets.length === before; waitedMs += 50) pass(50);
    pauses.push(waitedMs);
  }
  assert.deepEqual(pauses, [50, 100, 200, 400, 800, ...Array(29).fill(1000)]);
});

scene("a gateway is given up only if it ignores a probe, however late the timers are", async (context) => {
  const { sockets, events, pass } = await inTheWorld(context);
  const pings = () => sockets[0].received.filter(({ ping }) => ping).length;
  const before = pings();
  for (let check = 0; check < 3; check++) pass(60_000, 2000);
  assert.deepEqual([pings() - before, events], [1, []]);
  sockets[0].tell({ pong: {} });
  for (let check = 0; check < 4; check++) pass(2000);
  assert.deepEqual(events, []);
  pass(2000);
  assert.deepEqual(events, ["reconnecting"]);
});

scene("connecting passes over a gateway that never opens, and one that says nothing", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const sockets = ["a", "b", "c"].map((url) => new Socket(url));
  sockets[0].readyState = 0;
  /** @type {(url: string) => any} */
  const openSocket = (url) => sockets.find((it) => it.url === url);
  const connecting = Client.connect(["a", "b", "c"], { openSocket });
  for (let check = 0; check < 10; check++) context.mock.timers.tick(2000);
  sockets[2].greet();
  await connecting;
  assert.deepEqual(
    sockets.map((it) => it.readyState),
    [3, 3, 1],
  );
});

scene("what is not the protocol ends the session", async (context) => {
  const { client, sockets } = await inTheWorld(context);
  sockets[0].onmessage({ data: "<html>" });
  await assert.rejects(client.stop(), /not Tessera's protocol/);
});

scene("a player who is logging out is not resumed", async (context) => {
  const { client, sockets, events } = await inTheWorld(context);
  const out = client.logOut();
  sockets[0].onclose();
  await assert.rejects(out, /was closed/);
  assert.deepEqual(events, ["end"]);
});

scene("a request that meets a lost connection is made again", async (context) => {
  const { client, sockets, pass } = await inTheWorld(context);
  const listing = client.listCharacters();
  sockets[0].onclose();
  pass(50);
  sockets[1].greet();
  sockets[1].admit();
  assert.ok(sockets[1].received.at(-1)?.listCharacters);
  sockets[1].tell({ characterList: {} });
  assert.deepEqual(await listing, []);
});

scene("requests take turns, so that a refusal finds its own", async (context) => {
  const { client, sockets } = await loggedIn(context);
  const [first, second] = [client.createCharacter({ name: "Bo" }), client.listCharacters()];
  assert.ok(sockets[0].received.at(-1)?.createCharacter);
  sockets[0].tell({ refused: { reason: Refusal.NAME_TAKEN } });
  await assert.rejects(first, { reason: Refusal.NAME_TAKEN });
  assert.ok(sockets[0].received.at(-1)?.listCharacters);
  sockets[0].tell({ characterList: {} });
  assert.deepEqual(await second, []);
});

scene("party commands are sent again, and the party is in the view", async (context) => {
  const { client, sockets, pass } = await inTheWorld(context);
  client.invite("Bo");
  client.answerInvitation(4n, true);
  client.leaveParty(5n);
  sockets[0].onclose();
  pass(50);
  sockets[1].greet();
  sockets[1].admit();
  assert.deepEqual(
    sockets[1].commands.map((it) => it.invite ?? it.answerInvitation ?? it.leaveParty),
    [{ name: "Bo" }, { host: 4n, accept: true }, { character: 5n }],
  );
  assert.deepEqual(sockets[1].commands, sockets[0].commands);
  const party = { id: 9n, members: [{ character: 4n, name: "Bo" }] };
  sockets[1].tell({ inventory: { party } });
  assert.deepEqual(client.view.party, party);
});

scene("logging out waits for the save", async (context) => {
  const { client, sockets, events } = await inTheWorld(context);
  const out = client.logOut().then(() => events.push("out"));
  sockets[0].tell({ result: { number: 1n, code: ResultCode.OK } });
  await settle();
  sockets[0].tell({ disconnect: { reason: DisconnectReason.LOGGED_OUT } });
  await out;
  assert.deepEqual(events, ["end", "out"]);
});

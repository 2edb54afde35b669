import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../client/codec.js";
import { ArchetypeKind, Content } from "../client/index.js";
import { languagesFor } from "../client/texts.js";

const manifest = decode(
  "Manifest",
  encode("Manifest", {
    world: "Farm",
    items: [
      { key: "bus", name: "Bus", details: { description: "Large." } },
      { key: "hat", name: "Hat", details: { description: "Warm." } },
    ],
    skills: [{ key: "bus", name: "Call a bus" }],
    archetypes: [{ key: "item:bus", kind: ArchetypeKind.GROUND_ITEM, name: "Bus", item: "bus" }],
    languages: ["ko-KR", "pt", "pt-BR"].map((code) => ({ code })),
  }),
);

/** @param {import("../client/codec.js").Draft<import("../client/protocol.js").Texts>[]} all */
const translated = (...all) =>
  new Content(manifest, new Map(), { texts: all.map((it) => decode("Texts", encode("Texts", it))) });

test("a reader gets the narrowest language first", () => {
  const cases = { "pt-br": "pt-BR pt", "pt-PT": "pt", pt: "pt", ko: "ko-KR", kok: "", en: "", "": "" };
  for (const [tag, expected] of Object.entries(cases)) {
    const codes = languagesFor(manifest.languages, tag).map(({ code }) => code);
    assert.equal(codes.join(" "), expected, tag);
  }
});

test("each text falls back by itself, at last on the original", () => {
  const content = translated(
    { entries: [{ table: "items", key: "bus", name: "Ônibus" }] },
    {
      entries: [
        { table: "items", key: "bus", name: "Autocarro", description: "Grande." },
        { table: "world", name: "Quinta" },
      ],
    },
  );
  const { items, skills, archetypes } = manifest;
  const names = [...items, ...skills, ...archetypes].map((it) => content.nameOf(it));
  assert.deepEqual(names, ["Ônibus", "Hat", "Call a bus", "Ônibus"]);
  assert.deepEqual(
    [...items.map((it) => content.descriptionOf(it)), content.worldName],
    ["Grande.", "Warm.", "Quinta"],
  );
});

test("a phrase translates a whole text, and the names in it", () => {
  const phrases = Object.entries({
    "{who} found {count} {item}.": "{item} ×{count}: {who}",
    "Ada found no hope.": "Nada.",
    "aa{x}aa": "{x}",
    "{a} {b} {c} {d} {e} {f}!{g}": "slow",
  }).map(([original, translation]) => ({ original, translation }));
  const content = translated({ phrases, entries: [{ table: "items", key: "hat", name: "Chapéu" }] });
  const cases = {
    "Bo found 2 Hat.": "Chapéu ×2: Bo",
    "$& {count} found 2 figs.": "figs ×2: $& {count}",
    "Ada found no hope.": "Nada.",
    "Bo found 2 Hat": "Bo found 2 Hat",
    aaa: "aaa",
    [" ".repeat(5000)]: " ".repeat(5000),
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(content.translate(text), expected);
});

// The player's stats. It is offered in a world that declares any.

import { CELL, PropertyKey } from "../../client/index.js";
import { element, fill, paragraphs, whenChanged } from "./dom.js";
import { menuSheet } from "./menu.js";
import { withTip } from "./tip.js";

/**
 * @import { Content, Entity } from "../../client/index.js"
 * @import { Stat } from "../../client/protocol.js"
 */

const BUILT_IN = Object.entries({
  Health: PropertyKey.HEALTH_MAX,
  Mana: PropertyKey.MANA_MAX,
  Attack: PropertyKey.ATTACK,
  Defence: PropertyKey.DEFENCE,
  Speed: PropertyKey.SPEED,
});

/** @type {import("./dom.js").Panel} */
export function characterPanel(game) {
  const list = element("div", "stat-list");
  const isOffered = () => game.content.stats.size > 0;
  const { node } = menuSheet(game, { id: "character", name: "Stats", key: "C", isOffered }, list);
  /** @type {(content: Content, player: Entity, ...values: unknown[]) => void} */
  const show = whenChanged((content, player) => {
    const stats = content.manifest.stats.map((stat) => ({ stat, ...styleOf(stat) }));
    const declared = stats
      .sort((a, b) => a.order - b.order)
      .map(({ stat, unit }) => {
        const [name, description] = [content.nameOf(stat), content.descriptionOf(stat)];
        const line = row(name, player.stat(stat.key), unit);
        return description ? withTip(line, () => [element("h3", "", name), ...paragraphs(description)]) : line;
      });
    const builtIn = BUILT_IN.map(([name, key]) =>
      row(name, player.number(key) / (key === PropertyKey.SPEED ? CELL : 1)),
    );
    fill(list, ...declared, element("hr", ""), ...builtIn);
  });
  game.events.on("frame", () => {
    const { player } = game.view;
    if (!player || node.hidden) return;
    const values = BUILT_IN.map(([, key]) => player.number(key));
    show(game.content, player, player.properties.get(PropertyKey.STATS), ...values);
  });
  return node;
}

/**
 * Reads the stat's `client = { order, unit }`, which may have any shape.
 * @param {Stat} stat
 */
function styleOf({ details }) {
  const { order, unit } = JSON.parse(details?.clientJson || "{}") ?? {};
  return { order: typeof order === "number" ? order : Number.MAX_VALUE, unit: typeof unit === "string" ? unit : "" };
}

/** @type {(name: string, value: number, unit?: string) => HTMLElement} */
const row = (name, value, unit = "") =>
  element("div", "", element("bdi", "", name), element("b", "", `${Number(value.toFixed(2))}${unit}`));

// The player's stats. It is offered in a world that declares any.

import { CELL, PropertyKey } from "../../client/index.js";
import { element, fill, paragraphs, whenChanged } from "./dom.js";
import { menuSheet } from "./menu.js";
import { withTip } from "./tip.js";

/** @import { Content, Entity } from "../../client/index.js" */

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
    const declared = content.manifest.stats.map((stat) => {
      const [name, description] = [content.nameOf(stat), content.descriptionOf(stat)];
      const line = row(name, player.stat(stat.key));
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

/** @type {(name: string, value: number) => HTMLElement} */
const row = (name, value) =>
  element("div", "", element("bdi", "", name), element("b", "", String(Number(value.toFixed(2)))));

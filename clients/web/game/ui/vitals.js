// The portraits of the player and of its target.

import { ArchetypeKind, PropertyKey } from "../../client/index.js";
import { spriteOf } from "../art/bestiary.js";
import { css } from "../art/colour.js";
import { elementOf } from "../art/words.js";
import { button, element, fill, meter, picture, whenChanged } from "./dom.js";
import { invite, mayInvite } from "./party.js";

/**
 * @import { Look } from "../art/bestiary.js"
 * @import { Game } from "../game.js"
 * @import { Actor } from "../scene/actor.js"
 * @import { Panel } from "./dom.js"
 */

/**
 * A creature's face, to go in a `.portrait`.
 * @param {Look} look
 */
export const face = (look, isEnraged = false) =>
  element(
    "div",
    isEnraged ? "enraged" : "",
    picture(spriteOf(look, "idle", 0, { isEnraged }), look.height > 20 ? "tall" : ""),
  );

/** @type {Panel} */
export function playerPanel(game) {
  const [mana, experience] = [meter("mana"), meter("experience")];
  const card = creatureCard(game, "player", mana.node, experience.node);
  game.events.on("frame", (nowMs) => {
    const { player } = game.stage;
    if (!player) return;
    const { entity } = player;
    card.show(player, nowMs);
    mana.show(entity.number(PropertyKey.MANA), entity.number(PropertyKey.MANA_MAX));
    const level = entity.number(PropertyKey.LEVEL);
    const [from, to] = [level - 2, level - 1].map((index) => Number(game.content.manifest.levelExperience[index] ?? 0));
    experience.show(entity.number(PropertyKey.EXPERIENCE) - from, to - from);
  });
  return card.node;
}

/** @type {Panel} */
export function targetPanel(game) {
  const inviting = button("", () => game.target && invite(game, game.target.name), "Invite");
  const actions = element(
    "div",
    "actions",
    button("", () => game.target && game.orders.startTrade(game.target), "Trade"),
    button("", () => game.target && game.events.emit("whisper", game.target.name), "Whisper"),
    button("", () => game.target && game.events.emit("inspect", game.target), "Inspect"),
    inviting,
  );
  const card = creatureCard(game, "target", actions);
  const showTarget = whenChanged((/** @type {Actor | undefined} */ target, /** @type {boolean} */ isInvitable) => {
    inviting.hidden = !isInvitable;
    card.node.hidden = !target;
    actions.hidden = target?.kind !== ArchetypeKind.PLAYER;
  });
  game.events.on("frame", (nowMs) => {
    showTarget(game.target, mayInvite(game) && !game.target?.entity.integer(PropertyKey.PARTY));
    if (game.target) card.show(game.target, nowMs);
  });
  return card.node;
}

/**
 * @param {Game} game
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
function creatureCard(game, id, ...rows) {
  const [portrait, name, health, buffs] = [
    element("div", "portrait"),
    element("h2", ""),
    meter("health"),
    element("div", "buffs"),
  ];
  /** @type {(look: Look, name: string, caption: string, level: number, isEnraged: boolean) => void} */
  const showWho = whenChanged((look, called, caption, level, isEnraged) => {
    fill(portrait, face(look, isEnraged), level > 0 && element("b", { title: "Level" }, String(level)));
    fill(name, element("bdi", "", called), caption && element("small", isEnraged ? "bad" : "", caption));
  });
  const showBuffs = whenChanged(
    (/** @type {ReadonlyMap<string, number>} */ deadlines, /** @type {number} */ second) => {
      const chips = Array.from(deadlines, ([key, endsMs]) => {
        const buff = game.content.buffs.get(key) ?? { key, name: key };
        const chip = element("span", "", `${buff.name} ${Math.max(Math.ceil(endsMs / 1000) - second, 0)}`);
        chip.style.color = css(elementOf(buff) ?? 0xffffff);
        return chip;
      });
      fill(buffs, ...chips);
    },
  );
  return {
    node: element(
      "section",
      { id, className: "frame card" },
      portrait,
      element("div", "rows", name, health.node, ...rows),
      buffs,
    ),
    /** @type {(actor: Actor, nowMs: number) => void} */
    show(actor, nowMs) {
      const { entity } = actor;
      const caption = actor.isEnraged ? "Enraged" : actor.title || (entity.name && actor.archetype?.name) || "";
      showWho(actor.look, actor.name, caption, entity.number(PropertyKey.LEVEL), actor.isEnraged);
      health.show(entity.number(PropertyKey.HEALTH), entity.number(PropertyKey.HEALTH_MAX));
      showBuffs(entity.deadlines(PropertyKey.BUFFS), Math.ceil(nowMs / 1000));
    },
  };
}

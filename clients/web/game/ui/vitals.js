// The portraits of the player and of its target.

import { ArchetypeKind, PropertyKey } from "../../client/index.js";
import { css } from "../art/colour.js";
import { buffPicture, portrait } from "../art/pictures.js";
import { elementOf } from "../art/words.js";
import { button, element, fill, meter, whenChanged } from "./dom.js";
import { invite, mayInvite } from "./party.js";

/**
 * @import { Content, Entity } from "../../client/index.js"
 * @import { Game } from "../game.js"
 * @import { Actor } from "../scene/actor.js"
 * @import { Panel } from "./dom.js"
 */

/**
 * A creature's face, to go in a `.portrait`.
 * @type {(content: Content, actor: Actor) => HTMLElement}
 */
export const face = (content, { entity, isEnraged }) =>
  element("div", isEnraged ? "enraged" : "", portrait(content, entity.archetype, entity.name, { isEnraged }));

/** @type {Panel} */
export function playerPanel(game) {
  const [mana, experience] = [meter("mana"), meter("experience")];
  const card = creatureCard(game, "player", mana.node, experience.node);
  // Skills for friends then go to the player. A phone has no Escape key for that.
  card.node.addEventListener("click", () => Object.assign(game, { target: undefined }));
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
  const talking = button("", () => game.target && game.orders.interact(game.target), "Talk");
  const card = creatureCard(game, "target", actions, talking);
  /** @type {(target: Actor | undefined, isInvitable: boolean, standing: string) => void} */
  const showTarget = whenChanged((target, isInvitable, standing) => {
    card.node.dataset.standing = standing;
    talking.hidden = target?.kind !== ArchetypeKind.MONSTER || standing === "enemy";
    inviting.hidden = !isInvitable;
    card.node.hidden = !target;
    actions.hidden = target?.kind !== ArchetypeKind.PLAYER;
  });
  game.events.on("frame", (nowMs) => {
    const { target, view } = game;
    showTarget(
      target,
      mayInvite(game) && !target?.entity.integer(PropertyKey.PARTY),
      target ? view.standing(target.entity) : "",
    );
    if (target) card.show(target, nowMs);
  });
  return card.node;
}

/**
 * @param {Game} game
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
function creatureCard(game, id, ...rows) {
  const [frame, name, health, buffs] = [
    element("div", "portrait"),
    element("h2", ""),
    meter("health"),
    element("div", "buffs"),
  ];
  /** @type {(content: Content, actor: Actor, caption: string, level: number, isEnraged: boolean) => void} */
  const showWho = whenChanged((content, actor, caption, level, isEnraged) => {
    fill(frame, face(content, actor), level > 0 && element("b", { title: "Level" }, String(level)));
    fill(name, element("bdi", "", actor.name), caption && element("small", isEnraged ? "bad" : "", caption));
  });
  /** @type {(entity: Entity, second: number, deadlines: ReadonlyMap<string, number>, stacks: unknown) => void} */
  const showBuffs = whenChanged((entity, second, deadlines) => {
    const chips = Array.from(deadlines, ([key, endsMs]) =>
      buffChip(game.content, key, entity.stacks(key), Math.max(Math.ceil(endsMs / 1000) - second, 0)),
    );
    fill(buffs, ...chips);
  });
  return {
    node: element(
      "section",
      { id, className: "frame card" },
      frame,
      element("div", "rows", name, health.node, ...rows),
      buffs,
    ),
    /** @type {(actor: Actor, nowMs: number) => void} */
    show(actor, nowMs) {
      const { entity } = actor;
      showWho(game.content, actor, captionOf(game, actor), entity.number(PropertyKey.LEVEL), actor.isEnraged);
      health.show(entity.number(PropertyKey.HEALTH), entity.number(PropertyKey.HEALTH_MAX));
      showBuffs(
        entity,
        Math.ceil(nowMs / 1000),
        entity.deadlines(PropertyKey.BUFFS),
        entity.table(PropertyKey.BUFF_STACKS),
      );
    },
  };
}

/** @type {(game: Game, actor: Actor) => string} */
function captionOf({ content, stage }, { entity, archetype, title, isEnraged }) {
  const owner = stage.actors.get(entity.owner);
  if (isEnraged) return "Enraged";
  if (title) return content.translate(title);
  if (owner) return `${owner.name}'s pet`;
  return entity.name && archetype ? content.nameOf(archetype) : "";
}

/** @type {(content: Content, key: string, stacks: number, seconds: number) => HTMLElement} */
function buffChip(content, key, stacks, seconds) {
  const buff = content.buffs.get(key);
  const chip = element(
    "span",
    { className: buff?.harmful ? "harmful" : "", title: buff ? content.descriptionOf(buff) : "" },
    buff && buffPicture(content, buff),
    `${buff ? content.nameOf(buff) : key}${stacks > 1 ? ` ×${stacks}` : ""} `,
    element("small", "", `${seconds} s`),
  );
  chip.style.color = css(elementOf(buff ?? { key, name: key }) ?? 0xffffff);
  return chip;
}

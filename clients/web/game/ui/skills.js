// The bar of skills, with their cooldowns.

import { PropertyKey } from "../../client/index.js";
import { skillPicture } from "../art/pictures.js";
import { button, element, fill, paragraphs, whenChanged } from "./dom.js";
import { withTip } from "./tip.js";

/**
 * @import { Skill } from "../../client/protocol.js"
 * @import { Game } from "../game.js"
 * @typedef {{node: HTMLElement, advance(nowMs: number, isSilenced: boolean): void}} Slot
 */

const KEYS = 9;
/** With more, the slots are smaller. */
const LARGE_SLOTS_MAX = 4;

/** @type {import("./dom.js").Panel} */
export function skillBar(game) {
  const bar = element("nav", { id: "skills", className: "frame", ariaLabel: "Skills" });
  /** @type {Slot[]} */
  let slots = [];
  /** @type {(archetype: unknown, learned: unknown) => void} */
  const showSkills = whenChanged(() => {
    slots = game.skills.map((skill, index) => slot(game, skill, index + 1));
    fill(bar, ...slots.map(({ node }) => node));
    bar.classList.toggle("many", slots.length > LARGE_SLOTS_MAX);
  });
  for (let number = 1; number <= KEYS; number++) {
    game.controls.bind(`Digit${number}`, () => {
      const skill = game.skills[number - 1];
      if (skill) game.orders.useSkill(skill, game.controls.pointed);
    });
  }
  game.events.on("frame", (nowMs) => {
    const { player } = game.stage;
    if (!player) return;
    // Each reload brings archetypes of its own.
    showSkills(player.archetype, player.entity.properties.get(PropertyKey.SKILLS));
    const buffs = [...player.entity.deadlines(PropertyKey.BUFFS).keys()];
    const isSilenced = buffs.some((key) => game.content.buffs.get(key)?.prevents.includes("cast"));
    for (const { advance } of slots) advance(nowMs, isSilenced);
  });
  return bar;
}

/** @type {(game: Game, skill: Skill, number: number) => Slot} */
function slot(game, skill, number) {
  const { content } = game;
  const [name, description] = [content.nameOf(skill), content.descriptionOf(skill)];
  const facts = [
    skill.forFriends && "For friends",
    skill.mana > 0 && `${skill.mana} mana`,
    skill.rangeCells > 1 && `range ${skill.rangeCells}`,
    skill.degrees > 0 && `a cone of ${skill.degrees}°`,
    skill.widthCells > 0 && `a line ${skill.widthCells} wide`,
    skill.castMs > 0 && `${skill.castMs / 1000} s to cast`,
    skill.cooldownMs > 0 && `every ${skill.cooldownMs / 1000} s`,
  ];
  const [veil, seconds] = [element("i", "veil"), element("b", "seconds")];
  const node = button(
    { className: "slot", ariaLabel: name },
    () => game.orders.useSkill(skill),
    skillPicture(content, skill),
    veil,
    seconds,
    number <= KEYS && element("kbd", "", String(number)),
  );
  withTip(node, () => [
    element("h3", "", name),
    ...paragraphs(description),
    element("p", "", facts.filter(Boolean).join(" · ")),
  ]);
  const show = whenChanged((/** @type {number} */ leftMs, /** @type {boolean} */ isShort) => {
    veil.style.transform = `scaleY(${leftMs / Math.max(skill.cooldownMs, leftMs, 1)})`;
    seconds.textContent = leftMs > 1000 ? String(Math.ceil(leftMs / 1000)) : "";
    node.classList.toggle("short", isShort);
  });
  /** @type {Slot["advance"]} */
  function advance(nowMs, isSilenced) {
    const { player } = game.view;
    const leftMs = Math.max((player?.deadlines(PropertyKey.COOLDOWNS).get(skill.key) ?? 0) - nowMs, 0);
    show(Math.ceil(leftMs / 50) * 50, isSilenced || (player?.number(PropertyKey.MANA) ?? 0) < skill.mana);
  }
  return { node, advance };
}

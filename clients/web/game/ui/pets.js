// How the player's pets fare. A click on one selects it.

import { PropertyKey } from "../../client/index.js";
import { button, element, fill, meter, whenChanged } from "./dom.js";

/**
 * @import { Game } from "../game.js"
 * @import { Actor } from "../scene/actor.js"
 */

/** @type {import("./dom.js").Panel} */
export function petFrames(game) {
  const list = element("section", { id: "pets", className: "frames", ariaLabel: "Pets" });
  /** @type {ReturnType<typeof petFrame>[]} */
  let frames = [];
  /** @type {(content: unknown, count: number, ...pets: Actor[]) => void} */
  const show = whenChanged((_content, _count, ...pets) => {
    frames = pets.map((pet) => petFrame(game, pet));
    fill(list, ...frames.map(({ node }) => node));
  });
  game.events.on("frame", () => {
    const pets = [...game.stage.actors.values()].filter(
      ({ entity }) => entity.owner === game.view.you && !entity.isDead,
    );
    show(game.content, pets.length, ...pets);
    for (const { advance } of frames) advance();
  });
  return list;
}

/** @type {(game: Game, pet: Actor) => {node: HTMLElement, advance(): void}} */
function petFrame(game, pet) {
  const [health, name] = [meter("health"), element("span", "name", element("bdi", "", pet.name))];
  const select = () => Object.assign(game, { target: pet });
  const node = button({ className: "frame", ariaLabel: pet.name }, select, name, health.node);
  function advance() {
    health.show(pet.entity.number(PropertyKey.HEALTH), pet.entity.number(PropertyKey.HEALTH_MAX));
    node.classList.toggle("chosen", game.target === pet);
  }
  return { node, advance };
}

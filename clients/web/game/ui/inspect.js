// What another player wears.

import { element, fill, sheet, whenChanged } from "./dom.js";
import { itemLine } from "./items.js";

/**
 * @import { Content, Stack } from "../../client/index.js"
 * @import { Actor } from "../scene/actor.js"
 */

/** @type {import("./dom.js").Panel} */
export function inspectPanel(game) {
  const [title, list] = [element("bdi", ""), element("div", "equipment")];
  const panel = sheet("inspect", title, close, list);
  /** @type {Actor | undefined} */
  let subject;

  function close() {
    [subject, panel.hidden] = [undefined, true];
  }

  /** @type {(content: Content, name: string, worn: readonly Stack[]) => void} */
  const show = whenChanged((content, name, worn) => {
    const rows = worn.flatMap((stack) => [element("p", "", stack.worn), itemLine(content, stack)]);
    fill(title, `${name} wears`);
    fill(list, ...rows, rows.length === 0 && element("p", "", "Nothing."));
  });

  game.events.on("inspect", (actor) => {
    [subject, panel.hidden] = [actor, false];
    game.events.emit("opened", panel);
  });
  game.events.on("frame", () => {
    if (subject?.leftMs !== undefined) close();
    if (subject) show(game.content, subject.name, subject.entity.equipment);
  });
  return panel;
}

// The menu of the panels that a world's scripts offer everywhere.

import { ResultCode } from "../../../client/index.js";
import { readMenu, translated } from "../../described.js";
import { button, element, fill, whenChanged } from "../dom.js";
import { menuSheet } from "../menu.js";

/** @import { Content } from "../../../client/index.js" */

/** The script has told the player why. */
const REFUSALS = { [ResultCode.REFUSED]: "" };

/** @type {import("../dom.js").Panel} */
export function describedMenu(game) {
  const list = element("div", "entries");
  const isOffered = () => list.childElementCount > 0;
  const { node } = menuSheet(game, { id: "more", name: "More", key: "M", isOffered }, list);

  /** @param {string} key */
  function open(key) {
    node.hidden = true;
    game.attempt(game.client.request("panel_open", { key }), REFUSALS);
  }

  /** @type {(menu: unknown, content: Content) => void} */
  const show = whenChanged((menu, content) => {
    fill(list, ...translated(content, readMenu(menu)).map(({ key, label }) => button("", () => open(key), label)));
    if (!isOffered()) node.hidden = true;
  });
  game.events.on("frame", () => game.view.player && show(game.view.player.ownScripted.panels, game.content));
  return node;
}

// A panel that makes way for the next of its sort. If it belongs to an NPC, it closes when the two part.

import { rangeCells } from "../../client/index.js";

/** @import { Game } from "../game.js" */

/** So that the end of a walk does not close what it led to. */
const SLACK_CELLS = 1;

/**
 * Gives the function that shows the panel.
 * @param {Game} game
 * @param {HTMLElement} panel
 * @param {() => unknown} [close]
 * @returns {(npc: bigint | undefined) => void}
 */
export function visit(game, panel, close = () => Object.assign(panel, { hidden: true })) {
  const { client, view } = game;
  /** @type {bigint | undefined} */
  let host;
  let reachCells = 0;

  function cellsAway() {
    const [npc, { player }] = [view.entities.get(host ?? 0n), view];
    return npc && player ? rangeCells(npc.positionAt(client.timeMs), player.positionAt(client.timeMs)) : Infinity;
  }

  game.events.on("frame", () => {
    if (!panel.hidden && host !== undefined && (cellsAway() > reachCells || view.player?.isDead)) close();
  });
  game.events.on("opened", (other) => other !== panel && other.classList.contains("visit") && close());
  game.controls.claim((code) => (code === "Escape" && !panel.hidden ? close : undefined));
  panel.classList.add("visit");
  return (npc) => {
    host = npc;
    // A script may start it from afar.
    reachCells = Math.max(game.content.manifest.interactRangeCells, cellsAway()) + SLACK_CELLS;
    panel.hidden = false;
    game.events.emit("opened", panel);
  };
}

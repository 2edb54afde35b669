// Chat and the scripts' events. Scripts greet a player as it enters, which is before there are panels to show that.

import { ArchetypeKind } from "../client/index.js";

/**
 * @import { Client } from "../client/index.js"
 * @import { ChatLine } from "../client/protocol.js"
 * @import { Game } from "./game.js"
 */

/** Past it the oldest go. */
const EARLY_MAX = 64;

/**
 * Starts to listen. Gives the function that passes all, past and future, to a game's panels.
 * @param {Client} client
 * @returns {(game: Game) => void}
 */
export function holdMessages(client) {
  /** @type {((game: Game) => void)[]} */
  const early = [];
  /** @type {Game | undefined} */
  let hearer;

  /** @param {(game: Game) => void} deliver */
  function pass(deliver) {
    if (hearer) deliver(hearer);
    else if (early.push(deliver) > EARLY_MAX) early.shift();
  }

  client.on("chat", (line) => pass((game) => game.events.emit("chat", translated(game, line))));
  client.on("custom", (event, entity) => entity || pass((game) => game.events.emit("told", event)));
  return (game) => {
    hearer = game;
    for (const deliver of early.splice(0)) deliver(game);
  };
}

/**
 * Only the world's words are translated, and never a player's.
 * @type {(game: Game, line: ChatLine) => ChatLine}
 */
function translated({ content, stage }, line) {
  const speaker = stage.actors.get(line.entity);
  const isWorlds = speaker ? speaker.kind !== ArchetypeKind.PLAYER : !line.from;
  return isWorlds ? { ...line, from: speaker?.name ?? "", text: content.translate(line.text) } : line;
}

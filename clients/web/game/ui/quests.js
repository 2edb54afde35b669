// The quests in hand: their goals beside the map, and the whole of them in the log.

import { readQuests } from "../scripted.js";
import { button, element, fill, whenChanged } from "./dom.js";
import { menuSheet } from "./menu.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Inventory } from "../../client/items.js"
 * @import { Game } from "../game.js"
 * @import { Goal, Quest } from "../scripted.js"
 * @import { Panel } from "./dom.js"
 */

/** The rest are in the log alone. */
const TRACKED_MAX = 3;

/** @type {Panel} */
export function questLog(game) {
  const list = element("div", "quests");
  watchQuests(game, (quests) => {
    const entries = quests.map((quest) =>
      element("article", "", heading(quest), element("p", "", quest.text), ...quest.goals.map(goalRow)),
    );
    fill(list, ...entries, quests.length === 0 && element("p", "", "You have no quests. Someone may need your help."));
  });
  const panel = menuSheet(game, { id: "quests", name: "Quests", key: "L" }, list);
  game.events.on("questLog", panel.open);
  return panel.node;
}

/** @type {Panel} */
export function questTracker(game) {
  const tracker = element("section", { id: "tracker", className: "quests", ariaLabel: "Goals", hidden: true });
  const openLog = () => game.events.emit("questLog");
  watchQuests(game, (quests) => {
    const entries = quests
      .slice(0, TRACKED_MAX)
      .map((it) => button("", openLog, heading(it), ...it.goals.map(goalRow)));
    fill(
      tracker,
      ...entries,
      quests.length > TRACKED_MAX && button("", openLog, `${quests.length - TRACKED_MAX} more…`),
    );
    tracker.hidden = quests.length === 0;
  });
  return tracker;
}

/** @type {(game: Game, show: (quests: Quest[]) => void) => void} */
function watchQuests(game, show) {
  const { events, view } = game;
  /** @type {(content: Content, quests: unknown, inventory: Inventory | undefined) => void} */
  const update = whenChanged((content, quests, inventory) =>
    show(readQuests(quests, inventory).map((it) => translated(content, it))),
  );
  events.on("frame", () => view.player && update(game.content, view.player.ownScripted.quests, view.inventory));
}

/** @type {(content: Content, quest: Quest) => Quest} */
const translated = (content, { key, title, text, goals }) => ({
  key,
  title: content.translate(title),
  text: content.translate(text),
  goals: goals.map((goal) => ({ ...goal, text: content.translate(goal.text) })),
});

/** @param {Goal} goal */
const isMet = ({ have, need }) => have >= need;

/** @param {Quest} quest */
const heading = ({ title, goals }) =>
  element(
    "h3",
    "",
    element("bdi", "", title),
    goals.length > 0 && goals.every(isMet) && element("em", "good", "Ready"),
  );

/** @param {Goal} goal */
function goalRow(goal) {
  const bar = element("i", "");
  bar.style.transform = `scaleX(${isMet(goal) ? 1 : goal.have / goal.need})`;
  const [text, count] = [element("bdi", "", goal.text), element("b", "", `${goal.have}/${goal.need}`)];
  return element("span", isMet(goal) ? "goal good" : "goal", text, count, bar);
}

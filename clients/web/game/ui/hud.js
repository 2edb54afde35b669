// The interface over the world. A panel is a function from the game to an element; to add one, list it here.

import { bagPanel } from "./bag.js";
import { characterPanel } from "./character.js";
import { chatPanel } from "./chat.js";
import { describedMenu } from "./described/menu.js";
import { describedPanel } from "./described/panel.js";
import { dialoguePanel } from "./dialogue.js";
import { element } from "./dom.js";
import { inspectPanel } from "./inspect.js";
import { helpPanel, menuBar } from "./menu.js";
import { minimapPanel } from "./minimap.js";
import { connectionNotice, deathNotice, toastList } from "./notices.js";
import { invitationList, partyFrames, partyPanel } from "./party.js";
import { petFrames } from "./pets.js";
import { questLog, questTracker } from "./quests.js";
import { shopPanel } from "./shop.js";
import { skillBar } from "./skills.js";
import { tipCard } from "./tip.js";
import { tradePanel } from "./trade.js";
import { playerPanel, targetPanel } from "./vitals.js";

/** @import { Panel } from "./dom.js" */

/** @type {(id: string, ...panels: Panel[]) => Panel} */
const group =
  (id, ...panels) =>
  (game) =>
    element("div", { id }, ...panels.map((panel) => panel(game)));

export const hud = group(
  "hud",
  group("cards", playerPanel, targetPanel, group("ties", invitationList, partyFrames, petFrames)),
  group(
    "sheets",
    bagPanel,
    characterPanel,
    tradePanel,
    shopPanel,
    inspectPanel,
    questLog,
    partyPanel,
    describedMenu,
    helpPanel,
  ),
  group("corner", minimapPanel, questTracker),
  chatPanel,
  dialoguePanel,
  describedPanel,
  skillBar,
  menuBar,
  tipCard,
  toastList,
  deathNotice,
  connectionNotice,
);

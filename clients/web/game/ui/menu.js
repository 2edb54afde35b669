// The buttons that open panels, and the help.

import { chooseLanguage, chosenLanguage, ORIGINAL } from "../art/language.js";
import { button, element, fill, sheet, whenChanged } from "./dom.js";

/**
 * @import { Game } from "../game.js"
 * @import { Panel } from "./dom.js"
 */

/** As in layout.css. */
const SMALL_SCREEN = matchMedia("(width < 880px) or (height < 480px)");

const HELP = [
  ["Click", "Walk, attack, talk, take loot, use a thing or choose a friend"],
  ["W A S D", "Walk"],
  ["1 – 9", "Use a skill, or answer in a conversation"],
  ["Space", "Attack the nearest"],
  ["E", "Take the nearest loot, talk, or use a thing"],
  ["Q", "Drink a potion"],
  ["Enter", "Chat. Start with /party, or another channel's name, to speak there. Any other /word is a command"],
  ["Wheel", "Zoom"],
];

/**
 * A sheet with a button in the menu. On a small screen it makes way for the next panel that opens.
 * @param {Game} game
 * @param {{id: string, name: string, key: string, title?: string, isOffered?(): boolean}} entry
 * @param {HTMLElement[]} children
 */
export function menuSheet(game, { id, name, key, title = name, isOffered = () => true }, ...children) {
  const node = sheet(id, title, toggle, ...children);
  function toggle() {
    node.hidden = !node.hidden || !isOffered();
    if (!node.hidden) game.events.emit("opened", node);
  }
  game.events.on("opened", (other) => {
    if (other !== node && SMALL_SCREEN.matches) node.hidden = true;
  });
  game.menu.push({ name, key, toggle, isOn: () => !node.hidden, isOffered });
  return { node, open: () => node.hidden && toggle() };
}

/** @type {Panel} */
export function helpPanel(game) {
  const rows = HELP.flatMap(([key, does]) => [element("dt", "", element("kbd", "", key)), element("dd", "", does)]);
  const logOut = button("", () => game.attempt(game.client.logOut()), "Log out");
  const entry = { id: "help", name: "Help", key: "H", title: "How to play" };
  return menuSheet(game, entry, element("dl", "", ...rows), element("footer", "", logOut, languageList(game))).node;
}

/** @type {Panel} */
function languageList(game) {
  const list = element("select", { ariaLabel: "Language" });
  function show() {
    const { languages } = game.content;
    const all = [{ code: "", name: "Browser's language" }, { code: ORIGINAL, name: "Original" }, ...languages];
    fill(
      list,
      ...all.map(({ code, name }) => element("option", { value: code, selected: code === chosenLanguage() }, name)),
    );
    list.hidden = languages.length === 0;
  }
  list.addEventListener("change", () => {
    chooseLanguage(game.client, list.value);
    list.blur();
  });
  game.client.on("content", show);
  show();
  return list;
}

/**
 * Make it after the panels that it lists.
 * @type {Panel}
 */
export function menuBar(game) {
  const buttons = game.menu.map(({ name, key, toggle, isOn, isOffered }) => {
    const node = button({ ariaLabel: name }, toggle, name, element("kbd", "", key));
    const show = whenChanged((/** @type {boolean} */ isPressed, /** @type {boolean} */ isShown) => {
      node.setAttribute("aria-pressed", String(isPressed));
      node.hidden = !isShown;
    });
    game.controls.bind(`Key${key}`, toggle);
    game.events.on("frame", () => show(isOn(), isOffered?.() ?? true));
    return node;
  });
  return element("nav", { id: "menu", ariaLabel: "Panels" }, ...buttons);
}

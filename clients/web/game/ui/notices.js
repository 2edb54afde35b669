// What the player must be told: passing news, death, and the state of the connection.

import { ChatChannel, clamp, Disconnected, DisconnectReason } from "../../client/index.js";
import { chosenLanguage } from "../art/language.js";
import { explain } from "../explain.js";
import { button, element, fill, whenChanged } from "./dom.js";

/** @import { Panel } from "./dom.js" */

const TOAST_MS = 3000;
/** A long one stays for as long as it takes to read. */
const LETTER_MS = 60;
const TOAST_MS_MAX = 10_000;
/** Past it the oldest go. */
const TOASTS_MAX = 4;

/** @type {Panel} */
export function toastList(game) {
  const list = element("ul", { id: "toasts", ariaLive: "polite" });
  game.events.on("notice", (text, mood) => {
    const toast = element("li", mood, text);
    fill(list, ...[...list.children].filter((it) => it.textContent !== text).slice(1 - TOASTS_MAX), toast);
    setTimeout(() => toast.remove(), clamp(text.length * LETTER_MS, TOAST_MS, TOAST_MS_MAX));
  });
  game.events.on(
    "chat",
    ({ channel, text }) => channel === ChatChannel.NOTICE && game.events.emit("notice", text, "story"),
  );
  let language = chosenLanguage();
  game.client.on("content", () => {
    if (language === chosenLanguage()) game.events.emit("notice", "The world has changed.", "plain");
    language = chosenLanguage();
  });
  game.client.on("contentFailed", () =>
    game.events.emit("notice", "The world has changed, but its new maps did not load. Reload the page.", "bad"),
  );
  let { node } = game.view;
  game.client.on("view", () => {
    const isNews = node !== game.view.node && game.stage.zones.isShown;
    if (isNews) game.events.emit("notice", `Handed from node ${node} to node ${game.view.node}`, "plain");
    node = game.view.node;
  });
  return list;
}

/** @type {Panel} */
export function deathNotice(game) {
  const respawn = button("primary", () => game.attempt(game.client.respawn()), "Rise again");
  const notice = element(
    "div",
    { id: "death", className: "curtain" },
    element("div", "frame", element("h2", "", "You have fallen"), respawn),
  );
  const show = whenChanged((/** @type {boolean} */ isDead) => {
    notice.hidden = !isDead;
  });
  game.events.on("frame", () => show(game.view.player?.isDead ?? false));
  return notice;
}

/** @type {Panel} */
export function connectionNotice({ client }) {
  const words = element("div", { className: "frame", role: "alert" });
  const notice = element("div", { id: "connection", className: "curtain", hidden: true }, words);
  client.on("reconnecting", () => {
    fill(
      words,
      element("i", "spinner"),
      element("h2", "", "Reconnecting…"),
      element("p", "", "The connection was lost. You will carry on where you were."),
    );
    notice.hidden = false;
  });
  client.on("resumed", () => {
    notice.hidden = true;
  });
  client.on("end", (cause) => {
    if (cause instanceof Disconnected && cause.reason === DisconnectReason.LOGGED_OUT)
      return location.assign(location.pathname);
    fill(
      words,
      element("h2", "", "Disconnected"),
      element("p", "", explain(cause)),
      button("primary", () => location.reload(), "Enter again"),
    );
    notice.hidden = false;
  });
  return notice;
}

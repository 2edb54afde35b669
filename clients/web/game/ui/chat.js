// The log, and the line in which the player writes.

import { ChatChannel, ResultCode } from "../../client/index.js";
import { element, fill, isComposing, whenChanged } from "./dom.js";

/** @typedef {{channel: number, name: string}} Channel The name of a named channel is its label. */

/** Past it the oldest go. */
const LINES_MAX = 200;
/** No channel is expected to have this label. */
const NO_LABEL = "/";
const NEAR = { channel: ChatChannel.NEAR, name: "near" };
const WORLD = { channel: ChatChannel.WORLD, name: "world" };
const WHISPER = { channel: ChatChannel.WHISPER, name: "whisper" };
const PARTY = { channel: ChatChannel.PARTY, name: "party" };
/** How each channel's lines are styled. */
const STYLES = [WORLD, WHISPER, PARTY, { channel: ChatChannel.NOTICE, name: "notice" }];

/** @type {import("./dom.js").Panel} */
export function chatPanel(game) {
  const { client } = game;
  const log = element("ol", { role: "log" });
  const select = element("select", { ariaLabel: "Channel" });
  const to = element("input", { className: "to", ariaLabel: "To", placeholder: "To", hidden: true });
  const field = element("input", {
    ariaLabel: "Chat",
    placeholder: "Say something…",
    autocomplete: "off",
    enterKeyHint: "send",
  });
  /** @type {Channel[]} */
  let channels = [];

  /** @type {(kind: string, from: string, text: string, label?: string) => void} */
  function append(kind, from, text, label) {
    const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    const tag = label && element("bdi", "label", label);
    log.append(element("li", kind, tag, from && element("bdi", "from", from), element("bdi", "text", text)));
    if (log.childElementCount > LINES_MAX) log.firstElementChild?.remove();
    if (wasAtEnd) log.scrollTop = log.scrollHeight;
  }

  async function send() {
    const typed = field.value.trim();
    field.value = "";
    field.blur();
    const named = channels.find(({ name }) => `${typed} `.toLowerCase().startsWith(`/${name.toLowerCase()} `));
    if (!named && /^\/\p{L}/u.test(typed)) return command(typed);
    const text = named ? typed.slice(named.name.length + 1).trim() : typed;
    const { channel, name } = named ?? chosen();
    const isWhisper = channel === ChatChannel.WHISPER;
    if (named && (!text || isWhisper)) {
      // The player must first see whom a whisper is for.
      field.value = text;
      return choose(named);
    }
    if (!text) return;
    const line = { channel, text, to: isWhisper ? to.value.trim() : channel === ChatChannel.NAMED ? name : "" };
    const isSent = await game.attempt(client.command({ chat: line }));
    if (!isSent) field.value ||= typed;
    else if (isWhisper) append("whisper", `To ${line.to}`, text);
  }

  /** @param {string} text */
  async function command(text) {
    const unknown = `You are in no channel ${text.split(" ")[0]}. There is no such command either.`;
    const words = { [ResultCode.UNKNOWN_COMMAND]: unknown, [ResultCode.NO_TARGET]: unknown };
    // In a world with no commands it is a plain line, and words for a guild that was just lost must reach nobody.
    if (!(await game.attempt(client.sayToChannel(NO_LABEL, text), words))) field.value ||= text;
  }

  const chosen = () => channels[select.selectedIndex];

  /** @param {Channel} wanted */
  function choose(wanted) {
    select.selectedIndex = channels.indexOf(wanted);
    to.hidden = wanted.channel !== ChatChannel.WHISPER;
    (to.hidden || to.value ? field : to).focus();
  }

  /** @type {(isInParty: boolean, labels: string) => void} */
  const offerChannels = whenChanged((isInParty) => {
    const before = chosen();
    const labelled = (game.view.player?.channels ?? []).map((name) => ({ channel: ChatChannel.NAMED, name }));
    channels = [NEAR, WORLD, WHISPER, ...(isInParty ? [PARTY] : []), ...labelled];
    const isKept = (/** @type {Channel} */ it) => it.channel === before?.channel && it.name === before.name;
    fill(select, ...channels.map((it) => element("option", { selected: isKept(it) }, it.name)));
    // A line that was begun for a channel that has gone keeps that channel's name, and so is not said aloud.
    if (before && field.value && !channels.some(isKept)) field.value = `/${before.name} ${field.value}`;
  });

  select.addEventListener("change", () => choose(chosen()));
  field.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter") send();
    if (event.key === "Escape") field.blur();
  });
  game.controls.bind("Enter", () => field.focus());
  game.events.on("whisper", (name) => {
    to.value = name;
    choose(WHISPER);
  });
  game.events.on("notice", (text, mood) => mood === "good" && append("news", "", text));
  game.events.on("chat", ({ channel, from, text, label }) => {
    append(label ? "named" : (STYLES.find((it) => it.channel === channel) ?? NEAR).name, from, text, label);
  });
  game.events.on("frame", () => {
    const { player, party } = game.view;
    if (player) offerChannels(Boolean(party), player.channels.join("\n"));
  });
  offerChannels(false, "");
  append("news", "", `Welcome to ${game.content.worldName}.`);
  return element("section", { id: "chat" }, log, element("div", "entry", select, to, field));
}

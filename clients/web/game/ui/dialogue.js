// What an NPC says, and the player's answers.

import { readDialogue } from "../scripted.js";
import { button, element, fill, sheet } from "./dom.js";
import { visit } from "./visit.js";
import { face } from "./vitals.js";

/** @import { Dialogue } from "../scripted.js" */

const KEYS = 9;

/** @type {import("./dom.js").Panel} */
export function dialoguePanel(game) {
  const [title, portrait] = [element("span", ""), element("div", "portrait")];
  const [words, answers] = [element("p", { className: "words", ariaLive: "polite" }), element("fieldset", "answers")];
  const panel = sheet("dialogue", title, close, element("div", "speech", portrait, words), answers);
  const open = visit(game, panel);
  /** @type {HTMLButtonElement[]} */
  let choices = [];

  function close() {
    panel.hidden = true;
  }

  /** @type {(npc: bigint, option: number) => Promise<void>} */
  async function answer(npc, option) {
    // A second press would answer the next words unread.
    answers.disabled = true;
    await game.attempt(game.client.request("answer", { npc, option }));
    answers.disabled = false;
  }

  /** @type {(text: string, index: number, action: () => unknown) => HTMLButtonElement} */
  const choice = (text, index, action) =>
    button(
      { ariaLabel: text },
      action,
      index < KEYS && element("kbd", "", String(index + 1)),
      element("bdi", "", text),
    );

  /** @param {Dialogue} dialogue */
  function show({ npc, speaker, text, options }) {
    const actor = game.stage.actors.get(npc);
    const { content } = game;
    const caption = actor?.title && element("small", "", content.translate(actor.title));
    fill(title, element("bdi", "", content.translate(speaker) || actor?.name), caption);
    fill(portrait, actor && face(content, actor));
    fill(words, content.translate(text));
    choices = options.map((option, index) => choice(content.translate(option), index, () => answer(npc, index + 1)));
    if (choices.length === 0) choices = [choice("Goodbye.", 0, close)];
    fill(answers, ...choices);
    open(npc);
    panel.scrollTop = 0;
  }

  game.controls.claim((code) => {
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(code)?.[1];
    return digit && !panel.hidden ? () => choices[Number(digit) - 1]?.click() : undefined;
  });
  game.events.on("told", ({ name, fields }) => {
    const dialogue = name === "dialogue" && readDialogue(fields);
    if (dialogue) show(dialogue);
    else if (name === "dialogue_end") close();
  });
  return panel;
}

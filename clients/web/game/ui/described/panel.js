// The window for whatever panel a script describes (docs/panels.md).

import { ClientError, ResultCode } from "../../../client/index.js";
import { readPanel, translated } from "../../described.js";
import { explain } from "../../explain.js";
import { button, element, fill, isComposing, sheet } from "../dom.js";
import { purse } from "../items.js";
import { visit } from "../visit.js";
import { drawBlock } from "./blocks.js";
import { Fields } from "./fields.js";

/** @import { Button, Described } from "../../described.js" */

/** The script's own words come with the next panel. Without one, the press was for a panel that had gone. */
const REFUSALS = { [ResultCode.REFUSED]: "The panel changed just then. Try again." };

/** @type {import("../dom.js").Panel} */
export function describedPanel(game) {
  const { client } = game;
  const [title, tabs, body] = [element("bdi", ""), element("div", "actions tabs"), element("div", "body")];
  const [pages, status] = [element("div", "actions pages"), element("div", { className: "status", role: "status" })];
  const node = sheet("panel", title, dismiss, tabs, body, pages, status);
  const gold = element("b", { title: "Your gold" });
  node.querySelector(".close")?.before(purse(game.content, gold));
  const [open, fields] = [visit(game, node, dismiss), new Fields(game)];
  /** @type {Described | undefined} */
  let shown;
  /**
   * A redrawing would break off a syllable that an input method is composing, so it waits here.
   * @type {{next?: Described} | undefined}
   */
  let composition;
  let [isWaiting, isDoubleClick] = [false, false];

  function hide() {
    [shown, composition, node.hidden] = [undefined, undefined, true];
  }

  function dismiss() {
    if (shown) game.attempt(client.request("panel_close"));
    hide();
  }

  const showGold = () => fill(gold, (game.view.inventory?.gold ?? 0n).toLocaleString("en"));

  /** It is only a convenience, so the player need not hear of a failure. */
  const refresh = () => client.request("panel_refresh").catch(() => {});

  /** @type {(tone: string, text: string, ...buttons: HTMLElement[]) => void} */
  function tell(tone, text, ...buttons) {
    node.querySelector(".asked")?.classList.remove("asked");
    fill(status, text && element("bdi", tone, text), ...buttons);
  }

  /** @type {(id: number, inputs?: string[]) => Promise<void>} */
  async function send(id, inputs = []) {
    if (!shown || isWaiting) return;
    const { version } = shown;
    isWaiting = true;
    try {
      await client.request("panel_press", { ...fields.read(inputs), version, button: id });
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      if (shown?.version === version) tell("bad", explain(error, REFUSALS));
    } finally {
      isWaiting = false;
    }
  }

  /** @type {(pressed: Button, drawn?: HTMLElement) => unknown} */
  function press({ id, inputs, confirm }, drawn) {
    if (id === undefined || isDoubleClick) return;
    if (!confirm) return send(id, inputs);
    const yes = button("primary", () => isDoubleClick || send(id, inputs), "Yes");
    tell(
      "",
      confirm,
      yes,
      button("", () => tell("", ""), "No"),
    );
    drawn?.classList.add("asked");
  }

  /** @param {Button} it */
  function drawButton(it) {
    /** @type {HTMLButtonElement} */
    const drawn = button({ disabled: it.id === undefined }, () => press(it, drawn), it.text);
    return drawn;
  }

  /**
   * A tab or a page starts at its top. Quick clicks are fine here, since they change nothing.
   * @param {Button} link
   */
  function drawLink({ id, text, isChosen }) {
    function follow() {
      body.scrollTop = 0;
      if (id !== undefined) send(id);
    }
    return button({ disabled: id === undefined, ariaPressed: isChosen ? "true" : null }, follow, text);
  }

  /** @param {Described} panel */
  function show(panel) {
    const [isSame, focused] = [shown?.key === panel.key, document.activeElement];
    const [focusedName, scrolled] = [fields.nameOf(focused), isSame && shown?.title === panel.title && body.scrollTop];
    const isNew = !isSame || shown?.npc !== panel.npc;
    if (!isSame) fields.replace([], []);
    fields.replace(
      panel.body.flatMap(({ inputs }) => inputs),
      panel.clear,
    );
    /** @type {import("./blocks.js").Parts} */
    const parts = {
      button: drawButton,
      input: (it) => fields.draw(it),
      pressSlot: (id) => isDoubleClick || send(id),
    };
    shown = panel;
    fill(title, panel.title);
    showGold();
    fill(tabs, ...panel.tabs.map(drawLink));
    fill(body, ...panel.body.map((block) => drawBlock(game, block, parts)));
    fill(pages, ...panel.pages.map(drawLink));
    tell(panel.error ? "bad" : "good", panel.error || panel.success);
    if (isNew) open(panel.npc);
    if (isSame && focusedName !== undefined && focused instanceof HTMLElement)
      (focused.isConnected ? focused : fields.nodeOf(focusedName))?.focus({ preventScroll: true });
    body.scrollTop = scrolled || 0;
  }

  /**
   * Enter goes on to the next box of a form. In the last, it presses the form's first button.
   * @param {string} name
   */
  function enter(name) {
    const form = shown?.body.flatMap(({ buttons }) => buttons).find(({ inputs }) => inputs.includes(name));
    if (!form) return;
    const later = form.inputs.slice(form.inputs.indexOf(name) + 1).map((it) => fields.nodeOf(it));
    const next = later.find((it) => it?.matches("input, textarea"));
    if (next) next.focus();
    else press(form);
  }

  // By a double click's second half, the next panel may have put another row under the pointer.
  node.addEventListener("click", ({ detail }) => (isDoubleClick = detail > 1), { capture: true });
  node.addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    const name = fields.nameOf(document.activeElement);
    isDoubleClick = false;
    if (name === undefined || isComposing(event)) return;
    if (key === "Escape" && target instanceof HTMLElement) target.blur();
    if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
    event.preventDefault();
    if (!repeat) enter(name);
  });
  node.addEventListener("compositionstart", () => (composition = {}));
  node.addEventListener("compositionend", () => {
    const next = composition?.next;
    composition = undefined;
    if (next) show(next);
  });

  game.events.on("told", ({ name, fields }) => {
    const panel = name === "panel" && translated(game.content, readPanel(fields));
    if (panel && composition) composition.next = panel;
    else if (panel) show(panel);
    else if (name === "panel_end") hide();
  });
  client.on("inventory", () => {
    if (!shown) return;
    fields.refresh();
    showGold();
    // The script says which stacks can be picked. After a press, it says so unasked.
    if (!isWaiting && shown.body.some(({ inputs }) => inputs.some(({ kind }) => kind === "stack"))) refresh();
  });
  client.on("resumed", () => shown && refresh());
  return node;
}

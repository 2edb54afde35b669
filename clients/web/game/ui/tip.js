// The card that tells of what is under the pointer. There is one, above all panels, so that none can clip it.

import { clamp } from "../../client/index.js";
import { element, fill } from "./dom.js";

const GAP_PIXELS = 6;

/** @type {WeakMap<Element, () => HTMLElement[]>} */
const tips = new WeakMap();

/**
 * @template {HTMLElement} Owner
 * @param {Owner} owner
 * @param {() => HTMLElement[]} content
 */
export function withTip(owner, content) {
  tips.set(owner, content);
  return owner;
}

/** @type {import("./dom.js").Panel} */
export function tipCard(game) {
  const card = element("div", { id: "tip", className: "frame", role: "tooltip", hidden: true });
  /** @type {Element | undefined} */
  let owner;

  /** @param {Event} event */
  function show(event) {
    owner = event
      .composedPath()
      .filter((it) => it instanceof Element)
      .find((it) => tips.has(it));
    card.hidden = !owner;
    if (!owner) return;
    fill(card, ...(tips.get(owner)?.() ?? []));
    const [{ left, top, bottom }, { width, height }] = [owner.getBoundingClientRect(), card.getBoundingClientRect()];
    card.style.left = `${clamp(left, 0, innerWidth - width)}px`;
    card.style.top = `${top > height + GAP_PIXELS ? top - height - GAP_PIXELS : bottom + GAP_PIXELS}px`;
  }

  // A finger gives `pointerover` too, so the card stays from one tap to the next.
  for (const type of ["pointerover", "focusin"]) addEventListener(type, show);
  game.events.on("frame", () => {
    if (owner && (!owner.isConnected || owner.closest("[hidden]"))) [owner, card.hidden] = [undefined, true];
  });
  return card;
}

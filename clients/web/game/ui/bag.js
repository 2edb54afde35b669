// What the player owns and wears.

import { PropertyKey, Rejected, ResultCode } from "../../client/index.js";
import { isPlain } from "../attributes.js";
import { amountIn, button, element, fill, whenChanged } from "./dom.js";
import { emptySlots, goodsName, itemCard, itemName, itemSlot, purse } from "./items.js";
import { menuSheet } from "./menu.js";

/**
 * @import { Inventory, Stack } from "../../client/items.js"
 * @import { Game } from "../game.js"
 */

/** @type {import("./dom.js").Panel} */
export function bagPanel(game) {
  const { client, view } = game;
  const [worn, carried, details] = [
    element("div", "slots worn"),
    element("div", "slots carried"),
    element("div", "details"),
  ];
  const [gold, stats] = [element("b", "gold"), element("span", "stats")];
  const footer = element("footer", "");
  const panel = menuSheet(game, { id: "bag", name: "Bag", key: "I" }, worn, carried, details, footer);
  let [chosen, last] = [0n, view.inventory];

  /** @param {Stack} stack */
  function slotOf(stack) {
    const slot = itemSlot(game.content, stack, () => {
      chosen = stack.id;
      show();
    });
    slot.ariaPressed = String(stack.id === chosen);
    return slot;
  }

  function show() {
    const { manifest } = game.content;
    const places = manifest.items.flatMap((item) => item.slot || []);
    const stacks = view.inventory?.stacks ?? [];
    const loose = stacks.filter((stack) => !stack.worn);
    const wornSlots = [...new Set([...places, ...stacks.flatMap((stack) => stack.worn || [])])].map((place) => {
      const stack = stacks.find((it) => it.worn === place);
      return stack ? slotOf(stack) : element("span", "slot", place);
    });
    fill(worn, ...wornSlots);
    fill(carried, ...loose.map(slotOf), ...emptySlots(manifest.inventorySlots - loose.length));
    const stack = stacks.find(({ id }) => id === chosen);
    fill(details, ...(stack ? detailsOf(game, stack) : []));
    gold.textContent = String(view.inventory?.gold ?? 0n);
    fill(footer, purse(game.content, gold), stats);
  }

  const showStats = whenChanged((/** @type {number} */ attack, /** @type {number} */ defence) => {
    stats.textContent = `Attack ${attack} · Defence ${defence}`;
  });
  game.events.on("frame", () =>
    showStats(view.player?.number(PropertyKey.ATTACK) ?? 0, view.player?.number(PropertyKey.DEFENCE) ?? 0),
  );
  game.events.on("trading", panel.open);
  game.controls.bind("KeyQ", () => {
    const potion = view.inventory?.stacks.find((it) => isPlain(it) && game.content.items.get(it.item)?.health);
    if (potion) game.attempt(client.useItem(potion.id));
  });
  client.on("inventory", (inventory) => {
    if (last) announceGains(game, last, inventory);
    last = inventory;
    show();
  });
  client.on("content", show);
  show();
  return panel.node;
}

/** @type {(game: Game, stack: Stack) => HTMLElement[]} */
function detailsOf(game, stack) {
  const { client, content, view } = game;
  const item = content.items.get(stack.item);
  const count = element("input", {
    ariaLabel: "Count",
    inputMode: "numeric",
    value: String(stack.count),
    hidden: stack.count === 1n,
  });
  /** @param {(amount: bigint) => unknown} action */
  const withCount = (action) => () => {
    const amount = amountIn(count);
    return amount && amount <= stack.count ? action(amount) : game.report(new Rejected(ResultCode.BAD_COUNT));
  };
  const isTrading = Boolean(view.inventory?.offer ?? view.inventory?.offersReceived[0]);
  const canLeave = !stack.attributes?.bound;
  const actions = stack.worn
    ? [button("", () => game.attempt(client.unequip(stack.id)), "Take off")]
    : [
        isTrading &&
          canLeave &&
          button(
            "primary",
            withCount((amount) => game.events.emit("offer", stack, amount)),
            "Offer",
          ),
        item?.slot && button("", () => game.attempt(client.equip(stack.id)), "Wear"),
        item?.usable && button("", () => game.attempt(client.useItem(stack.id)), "Use"),
        canLeave &&
          button(
            "",
            withCount((amount) => game.attempt(client.drop(stack.id, amount))),
            "Drop",
          ),
        count,
      ];
  return [...itemCard(content, stack), element("div", "actions", ...actions)];
}

/** @type {(game: Game, before: Inventory, after: Inventory) => void} */
function announceGains({ content, events }, before, after) {
  const gains = new Map([[itemName(content, "gold"), after.gold - before.gold]]);
  /** @type {(stack: Stack, count: bigint) => void} */
  function add(stack, count) {
    // An item that a script has renamed is no gain, so both sides go by its new name.
    const name = goodsName(content, after.stacks.find(({ id }) => id === stack.id) ?? stack);
    gains.set(name, (gains.get(name) ?? 0n) + count);
  }
  for (const stack of after.stacks) add(stack, stack.count);
  for (const stack of before.stacks) add(stack, -stack.count);
  for (const [name, count] of gains) if (count > 0n) events.emit("notice", `+${count} ${name}`, "good");
}

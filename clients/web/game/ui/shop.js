// An NPC's wares, and what it will buy.

import { ResultCode } from "../../client/index.js";
import { itemPicture } from "../art/pictures.js";
import { isPlain } from "../attributes.js";
import { carried, readShop } from "../scripted.js";
import { amountIn, button, element, fill, form, sheet } from "./dom.js";
import { describe, goodsName, itemCard, itemName, purse } from "./items.js";
import { visit } from "./visit.js";

/**
 * @import { Stack } from "../../client/index.js"
 * @import { Game } from "../game.js"
 * @import { Shop } from "../scripted.js"
 * @typedef {"buy" | "sell"} Side The name of the request, too.
 * @typedef {{item: string, price: bigint, stack?: Stack}} Line A unique item has a line of its own.
 */

/** @type {Record<Side, {verb: string, empty: string}>} */
const SIDES = {
  buy: { verb: "Buy", empty: "Nothing is for sale here." },
  sell: { verb: "Sell", empty: "Nothing is bought here." },
};
const REFUSALS = { [ResultCode.REFUSED]: "That deal is not on offer. The prices may have changed." };

/** @type {(a: Line, b: Line | undefined) => boolean} */
const isSameLine = (a, b) => a.item === b?.item && a.stack?.id === b.stack?.id;

/**
 * A sale by kind takes only plain items.
 * @type {(game: Game, item: string) => bigint}
 */
const plainCount = ({ view }, item) => carried(view.inventory?.stacks.filter(isPlain) ?? [], item);

/** @type {import("./dom.js").Panel} */
export function shopPanel(game) {
  const { client, view } = game;
  const [title, list, facts, gold] = [
    element("bdi", ""),
    element("div", "wares"),
    element("div", ""),
    element("b", "gold"),
  ];
  const count = element("input", { ariaLabel: "Count", inputMode: "numeric" });
  const deal = element("button", "primary");
  const steps = [
    button({ ariaLabel: "Fewer" }, () => step(-1n), "−"),
    button({ ariaLabel: "More" }, () => step(1n), "+"),
  ];
  const counter = form(strike, steps[0], count, steps[1], deal);
  const tabs = /** @type {Side[]} */ (["buy", "sell"]).map((it) =>
    button({ value: it }, () => choose(it), SIDES[it].verb),
  );
  const close = () => Object.assign(panel, { hidden: true });
  const panel = sheet(
    "shop",
    title,
    close,
    element("div", "actions", ...tabs, purse(game.content, gold)),
    list,
    facts,
    counter,
  );
  const open = visit(game, panel);
  /** @type {Shop} */
  let shop = { npc: 0n, title: "", wares: [] };
  /** @type {Side} */
  let side = "buy";
  /** @type {Line | undefined} */
  let chosen;
  let isWaiting = false;

  /** @returns {Line[]} */
  const lines = () =>
    shop.wares.flatMap(({ item, [side]: price }) => {
      if (price === undefined) return [];
      const stacks = side === "sell" ? (view.inventory?.stacks ?? []) : [];
      const unique = stacks.filter((it) => it.item === item && !it.worn && !isPlain(it));
      return [{ item, price }, ...unique.map((stack) => ({ item, price, stack }))];
    });

  /** @type {(line: Line, amount: bigint) => boolean} */
  const isWithinMeans = ({ item, price, stack }, amount) =>
    side === "buy"
      ? price * amount <= (view.inventory?.gold ?? 0n)
      : amount <= (stack?.count ?? plainCount(game, item));

  /** @type {(next: Side, line?: Line) => void} */
  function choose(next, line) {
    side = next;
    // Only the player chooses a unique item.
    chosen = line ?? lines().find((it) => !it.stack && isWithinMeans(it, 1n)) ?? lines().at(0);
    count.value = "1";
    show();
    list.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {bigint} by */
  function step(by) {
    const amount = (amountIn(count) ?? 0n) + by;
    count.value = String(amount > 0n ? amount : 1n);
    showDeal();
  }

  async function strike() {
    if (!chosen) return;
    const { item, stack } = chosen;
    const request = client.request(side, { npc: shop.npc, item, count: Number(amountIn(count)), stack: stack?.id });
    for (const field of [count, deal]) field.blur();
    isWaiting = true;
    showDeal();
    await game.attempt(request, REFUSALS);
    isWaiting = false;
    showDeal();
  }

  const hint = () => (lines().length > 0 ? "Choose a ware." : SIDES[side].empty);

  function showDeal() {
    const [amount, item] = [amountIn(count), game.content.items.get(chosen?.item ?? "")];
    counter.hidden = !chosen;
    if (chosen?.stack) fill(facts, ...itemCard(game.content, chosen.stack));
    else if (item) fill(facts, ...describe(game.content, item));
    else fill(facts, element("p", "", !chosen && hint()));
    if (!chosen) return;
    const lack = !amount
      ? "How many?"
      : isWithinMeans(chosen, amount)
        ? ""
        : side === "buy"
          ? "Too little gold"
          : "Not enough";
    deal.disabled = isWaiting || lack !== "";
    fill(deal, lack || `${SIDES[side].verb} for ${chosen.price * (amount ?? 0n)}`);
  }

  function show() {
    // Once a unique item is sold, the next press must not sell another thing.
    if (chosen?.stack) chosen = lines().find((it) => isSameLine(it, chosen));
    for (const tab of tabs) tab.ariaPressed = String(tab.value === side);
    const rows = lines().map((line) => {
      const row = wareRow(game, line, () => choose(side, line));
      row.ariaPressed = String(isSameLine(line, chosen));
      row.classList.toggle("short", !isWithinMeans(line, 1n));
      return row;
    });
    fill(list, ...rows);
    fill(gold, String(view.inventory?.gold ?? 0n));
    showDeal();
  }

  count.addEventListener("input", showDeal);
  game.events.on("told", ({ name, fields }) => {
    const offered = name === "shop" && readShop(fields);
    if (!offered) return;
    // It comes again when its prices change, and the next press must not be for another ware.
    const isRenewed = !panel.hidden && offered.npc === shop.npc;
    shop = offered;
    fill(title, game.content.translate(shop.title));
    open(shop.npc);
    if (isRenewed)
      choose(
        side,
        lines().find((it) => isSameLine(it, chosen)),
      );
    else choose(shop.wares.some(({ buy }) => buy !== undefined) ? "buy" : "sell");
  });
  client.on("inventory", show);
  client.on("content", show);
  return panel;
}

/** @type {(game: Game, line: Line, action: () => unknown) => HTMLButtonElement} */
function wareRow(game, { item, price, stack }, action) {
  const { content } = game;
  const [name, owned] = stack ? [goodsName(content, stack), 0n] : [itemName(content, item), plainCount(game, item)];
  return button(
    { className: "ware", ariaLabel: name },
    action,
    itemPicture(content, item),
    element(
      "span",
      "",
      element("bdi", stack ? "unique" : "", name),
      owned > 0n && element("small", "", `You have ${owned}`),
    ),
    purse(game.content, String(price)),
  );
}

// The table of a trade: each side's offer, and whether it has been accepted.

import { PropertyKey, Rejected, ResultCode } from "../../client/index.js";
import { isPlain } from "../attributes.js";
import { amountIn, button, element, fill, sheet, whenChanged } from "./dom.js";
import { emptySlots, goodsName, itemLine, itemSlot, purse } from "./items.js";

/**
 * @import { Offer, Stack } from "../../client/items.js"
 * @import { Portion } from "../../client/protocol.js"
 * @import { Game } from "../game.js"
 */

/** Accepting waits this long after the other side's offer changes, so that nobody can swap it under a click. */
const SECOND_LOOK_MS = 800;
const SLOTS_SHOWN = 6;

/** The trade that the inventory shows: the one that the player has made an offer in, or else the first received. */
class Table {
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  get mine() {
    return this.#game.view.inventory?.offer;
  }

  get theirs() {
    return this.#game.view.inventory?.offersReceived.find(({ from }) => !this.mine || from === this.mine.to);
  }

  get partner() {
    const character = this.mine?.to ?? this.theirs?.from;
    return [...this.#game.view.entities.values()].find((it) => it.integer(PropertyKey.CHARACTER) === character);
  }

  /**
   * Replaces the player's offer with one that differs in the gold, or in the count of one stack.
   * @param {{gold?: bigint, portion?: Portion}} change
   */
  async offer({ gold = this.mine?.gold ?? 0n, portion }) {
    const { partner } = this;
    if (!partner) throw new Rejected(ResultCode.OUT_OF_RANGE);
    const kept = (this.mine?.stacks ?? []).filter(({ id }) => id !== portion?.stack);
    const portions = [...kept.map(({ id, count }) => ({ stack: id, count })), ...(portion?.count ? [portion] : [])];
    await this.#game.client.offerTrade(partner.id, portions, gold);
  }

  async accept() {
    const seen = this.theirs;
    if (!this.mine) await this.offer({});
    if (seen) await this.#game.client.acceptTrade(seen.id);
  }

  async cancel() {
    const offer = this.mine ?? this.theirs;
    if (offer) await this.#game.client.cancelTrade(offer.id);
  }
}

/** @type {import("./dom.js").Panel} */
export function tradePanel(game) {
  const [{ client, view }, table] = [game, new Table(game)];
  const [title, mine, theirs] = [element("span", ""), element("div", "side mine"), element("div", "side theirs")];
  const gold = element("input", { ariaLabel: "Gold to offer", inputMode: "numeric", placeholder: "0" });
  const [accept, myPurse] = [
    button("primary", () => game.attempt(table.accept()), "Accept"),
    purse(game.content, gold),
  ];
  const sides = element("div", "sides", element("div", "", mine, myPurse), theirs);
  const special = element("div", "special");
  const panel = sheet(
    "trade",
    title,
    () => game.attempt(table.cancel()),
    sides,
    special,
    element("footer", "", accept),
  );
  let [lastTraded, acceptableMs] = [view.inventory?.lastTradedOffer, 0];

  /** @type {(heading: string, offer: Offer | undefined, action: (stack: Stack) => unknown) => HTMLElement[]} */
  function sideOf(heading, offer, action) {
    const slots = (offer?.stacks ?? []).map((stack) => itemSlot(game.content, stack, () => action(stack)));
    const isAgreed = Boolean(offer?.accepted);
    return [
      element("h3", isAgreed ? "agreed" : "", heading, isAgreed && " ✓"),
      element("div", "slots", ...slots, ...emptySlots(SLOTS_SHOWN - slots.length)),
    ];
  }

  /** @param {Stack} stack */
  const tellName = (stack) => game.events.emit("notice", `${stack.count} ${goodsName(game.content, stack)}`, "plain");
  const noticeTheirs = whenChanged((/** @type {bigint | undefined} */ id) => {
    acceptableMs = id === undefined ? Infinity : client.timeMs + SECOND_LOOK_MS;
  });

  function show() {
    const isOpen = Boolean(table.mine ?? table.theirs);
    if (isOpen && panel.hidden) game.events.emit("trading");
    panel.hidden = !isOpen;
    fill(title, "Trade with ", element("bdi", "", table.theirs?.fromName ?? table.partner?.name));
    fill(
      mine,
      ...sideOf("You give", table.mine, ({ id }) => game.attempt(table.offer({ portion: { stack: id, count: 0n } }))),
    );
    fill(
      theirs,
      ...sideOf(table.theirs ? "You get" : "Waiting…", table.theirs, tellName),
      purse(game.content, String(table.theirs?.gold ?? 0n)),
    );
    // An icon does not tell a +9 sword from a +1.
    const lines = (table.theirs?.stacks ?? []).filter((it) => !isPlain(it)).map((it) => itemLine(game.content, it));
    fill(special, lines.length > 0 && element("p", "", "Of what you get:"), ...lines);
    if (document.activeElement !== gold) gold.value = String(table.mine?.gold || "");
    noticeTheirs(table.theirs?.id);
  }

  gold.addEventListener("change", async () => {
    const amount = amountIn(gold);
    gold.blur();
    if (amount === undefined) game.report(new Rejected(ResultCode.BAD_COUNT));
    else await game.attempt(table.offer({ gold: amount }));
    show();
  });
  game.events.on("offer", ({ id }, count) => game.attempt(table.offer({ portion: { stack: id, count } })));
  game.events.on("frame", (nowMs) => {
    const isBarred = nowMs < acceptableMs || Boolean(table.mine?.accepted);
    if (accept.disabled !== isBarred) accept.disabled = isBarred;
  });
  client.on("inventory", ({ lastTradedOffer }) => {
    if (lastTraded !== undefined && lastTradedOffer !== lastTraded)
      game.events.emit("notice", "The trade is done.", "good");
    lastTraded = lastTradedOffer;
    show();
  });
  client.on("content", show);
  show();
  return panel;
}

--!strict
-- Shops: an option in an NPC's dialogue opens one, and each deal is one transaction.

local game = require("@tessera")
local dialogue = require("./dialogue")
local items = require("./items")
local mistakes = require("./mistakes")

type Entity = game.Entity

export type Ware = {
	item: string,
	--- The gold that a player pays for one, and the gold that it gets. Either may be left out.
	buy: number?,
	sell: number?,
}

export type Shop = {
	title: string,
	wares: { Ware },
	--- It trades only while this is true.
	when: ((player: Entity, npc: Entity) -> boolean)?,
}

type Order = { npc: Entity, item: string, count: number, stack: string? }
type Price = { kind: string, gold: number }

local OPEN = "Show me your wares."
local ORDER: game.Request = {
	fields = {
		npc = "entity",
		item = "text",
		count = { kind = "integer", min = 1, max = 1000 },
		-- For a sale: the id of the stack to sell from.
		stack = { kind = "text", optional = true },
	},
	-- A player may sell a whole bag at once.
	per_second = 100,
}

local shop = {}

--- By the kind of NPC.
local shops: { [string]: Shop } = {}
local checksums: { [string]: number } = {}
--- By item: the least that a shop asks for it, and the most that one pays.
local cheapest: { [string]: Price? } = {}
local dearest: { [string]: Price? } = {}

--- It tells whether a reload has changed a price since a player saw it.
local function checksum_of(wares: { Ware }): number
	local sum = 0
	for _, ware in wares do
		for _, byte in { string.byte(`{ware.item} {ware.buy} {ware.sell};`, 1, -1) } do
			sum = (sum * 257 + byte) % 4294967291
		end
	end
	return sum
end

local function open(player: Entity, npc: Entity)
	player:set("prices_seen", checksums[npc.kind])
	player:send("shop", { npc = npc.id, title = shops[npc.kind].title, wares = shops[npc.kind].wares })
end

local function mistake_in(stall: Shop): string?
	local listed: { [string]: boolean } = {}
	local function in_ware(ware: Ware): string?
		local mistake = mistakes.in_fields(ware, { item = "string", buy = "number|nil", sell = "number|nil" })
			or mistakes.in_item(ware.item)
			or mistakes.in_count("buy", ware.buy)
			or mistakes.in_count("sell", ware.sell)
		if mistake then
			return mistake
		elseif ware.item == "gold" then
			return "gold is what wares are paid with"
		elseif listed[ware.item] then
			return `"{ware.item}" is listed already`
		elseif not ware.buy and not ware.sell then
			return `it needs "buy", "sell" or both`
		elseif ware.buy and ware.sell and ware.sell > ware.buy then
			return `"sell" is above "buy", which would give players endless gold`
		end
		listed[ware.item] = true
		return nil
	end
	return mistakes.in_fields(stall, { title = "string", wares = "table", when = "function|nil" })
		or mistakes.in_list("ware", stall.wares, in_ware)
end

--- It is only a warning, since a world may mean to pay those who carry goods between shops.
local function compare_prices(kind: string, ware: Ware)
	local least, most = cheapest[ware.item], dearest[ware.item]
	local function compare(sale: Price?, purchase: Price?)
		if sale and purchase and sale.gold < purchase.gold then
			local deal = `{sale.kind} sells "{ware.item}" for {sale.gold}, and {purchase.kind} pays {purchase.gold} for it`
			game.warn(`{deal}, which would give players endless gold`, 4)
		end
	end
	if ware.buy then
		local price = { kind = kind, gold = ware.buy }
		compare(price, most)
		cheapest[ware.item] = if least and least.gold <= price.gold then least else price
	end
	if ware.sell then
		local price = { kind = kind, gold = ware.sell }
		compare(least, price)
		dearest[ware.item] = if most and most.gold >= price.gold then most else price
	end
end

--- Gives a kind of NPC a shop.
function shop.add(kind: string, stall: Shop)
	local mistake = mistakes.in_kind(kind) or mistake_in(stall) or shops[kind] and "it has one already"
	if mistake then
		error(`the shop of {kind}: {mistake}`, 2)
	end
	shops[kind], checksums[kind] = stall, checksum_of(stall.wares)
	for _, ware in stall.wares do
		compare_prices(kind, ware)
	end
	dialogue.add(kind, { start = { options = { { text = OPEN, when = stall.when, act = open } } } })
end

--- Nil unless the player may trade that ware here and now, at the price that it was shown.
local function ware_for(player: Entity, order: Order): Ware?
	local npc = order.npc
	local stall = shops[npc.kind]
	if not stall or not dialogue.is_with(player, npc) or stall.when and not stall.when(player, npc) then
		return nil
	end
	if player:get("prices_seen") ~= checksums[npc.kind] then
		open(player, npc)
		return nil
	end
	for _, ware in stall.wares do
		if ware.item == order.item then
			return ware
		end
	end
	return nil
end

game.on_request("buy", ORDER, function(player, order: Order)
	local ware = ware_for(player, order)
	if not ware or not ware.buy then
		return false
	end
	player:transact({ reason = "shop", take = { gold = ware.buy * order.count }, give = { [ware.item] = order.count } })
	return true
end)

game.on_request("sell", ORDER, function(player, order: Order)
	local ware = ware_for(player, order)
	if not ware or not ware.sell then
		return false
	end
	local sale: game.Transaction = { reason = "shop", give = { gold = ware.sell * order.count } }
	if order.stack then
		local stack = items.find(player, order.stack)
		if not stack or stack.item ~= ware.item or order.count > stack.count then
			return false
		end
		sale.destroy = { { stack = stack.id, count = order.count } }
	elseif #items.unique_taken(player, ware.item, order.count) > 0 then
		player:tell("That would sell an item that is one of a kind. Pick that very item to sell it.")
		return false
	else
		sale.take = { [ware.item] = order.count }
	end
	player:transact(sale)
	return true
end)

return shop

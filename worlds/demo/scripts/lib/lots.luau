--!strict
-- The rules of the auction, as transactions. auction.luau has the panel that players see.
--
-- A lot is a record, and a container that holds the item and the highest bid. The world owns both, so
-- no deleted account takes them with it. Each transaction here writes the record that its hook has
-- read. So of several who act on one lot at once, only one succeeds.

local game = require("@tessera")
local letters = require("./letters")
local records = require("./records")

type Entity = game.Entity
type Transaction = game.Transaction

export type Lot = {
	--- A copy of the stack, so that a page of lots reads no containers.
	item: string,
	count: number,
	data: game.Value,
	bonus: game.Bonus,
	--- For searches: the item's name in small letters, and its kind.
	name: string,
	kind: string,
	--- The least that the next bid must be.
	price: number,
	buyout: number?,
	ends: number,
	--- Characters' ids.
	seller: string,
	bidder: string?,
	bid: number?,
}

export type Terms = { price: number, buyout: number?, seconds: number, fee: number, kind: string }

--- A bid must beat the last by this share, so that bidding does not creep up a coin at a time.
local RAISE = 0.05
--- At 16 to a run, about 690,000 lots can end in a day.
local EXPIRY_PERIOD_SECONDS = 2

--- How many items a search offers for a word.
local MATCHES_MAX = 12
--- With an item's key, a word must fit in a record's key. A longer one is not searched by.
local WORD_BYTES_MAX = 100

local lots = {}

local function escrow_of(key: string): string
	return `lot/{key}`
end

--- An item's key stands in for its name once the world no longer has that item.
function lots.name_of(item: string): string
	local known = game.item(item)
	return if known then known.name else item
end

--- The goods of a deleted character are destroyed, as they would have been in its mailbox.
local function deliver(transaction: Transaction, to: game.Character?, news: string, lot: Lot, goods: game.Selection)
	if to then
		local subject = `{news}: {lots.name_of(lot.item)}`
		letters.enclose(transaction, { to = to, sender = "The auction house", subject = subject, move = { goods } })
	else
		records.append(transaction, "destroy", goods)
	end
end

local function refund(transaction: Transaction, key: string, lot: Lot, bidder: game.Character?)
	if lot.bid then
		deliver(transaction, bidder, "Outbid", lot, { from = escrow_of(key), gold = lot.bid })
	end
end

--- False if the lot has ended since its record was read, or if the record was made by hand.
local function is_backed(escrow: game.Container?): boolean
	return escrow ~= nil and #escrow.items > 0
end

--- It goes by the stack's id, which works even if the world no longer has that item.
local function item_of(key: string): game.Selection
	local escrow = game.container(escrow_of(key)) :: game.Container
	return { from = escrow.name, stack = escrow.items[1].id }
end

--- The start of a transaction that ends the lot.
local function ending(key: string, reason: string): Transaction
	return { reason = reason, close = { escrow_of(key) }, remove = { { table = "lots", key = key } } }
end

--- Nil once its time is up, even if it is not settled yet.
function lots.find_open(key: string): Lot?
	local lot: Lot? = game.record("lots", key)
	return if lot and lot.ends > game.now() and is_backed(game.container(escrow_of(key))) then lot else nil
end

--- The names, in small letters, of items that were ever listed and have a later word that starts so.
function lots.names_with(start: string): { string }
	local names = {}
	for _, record in game.page("lot_words", { prefix = string.lower(start), limit = MATCHES_MAX }).records do
		if not table.find(names, record.value) then
			table.insert(names, record.value)
		end
	end
	return names
end

function lots.list(seller: Entity, stack: game.Stack, terms: Terms): Transaction
	local key = `{seller.character}/{records.new_id()}`
	local lot: Lot = {
		item = stack.item,
		count = stack.count,
		data = stack.data,
		bonus = stack.bonus,
		name = string.lower(lots.name_of(stack.item)),
		kind = terms.kind,
		price = terms.price,
		buyout = terms.buyout,
		ends = game.now() + terms.seconds,
		seller = seller.character :: string,
	}
	local transaction: Transaction = {
		reason = "auction listing",
		take = { gold = terms.fee },
		open = { { name = escrow_of(key), size = 1 } },
		move = { { stack = stack.id, count = stack.count, to = escrow_of(key) } },
		put = { { table = "lots", key = key, value = lot } },
	}
	for word in string.gmatch(lot.name, " ([^ ]+)") do
		if #word <= WORD_BYTES_MAX then
			records.append(transaction, "put", { table = "lot_words", key = `{word}/{lot.item}`, value = lot.name })
		end
	end
	return transaction
end

function lots.bid(bidder: Entity, key: string, lot: Lot, gold: number): Transaction
	local raised = table.clone(lot)
	raised.bidder, raised.bid = bidder.character, gold
	raised.price = math.min(gold + math.ceil(gold * RAISE), lot.buyout or math.huge)
	local transaction: Transaction = {
		reason = "auction bid",
		move = { { gold = gold, to = escrow_of(key) } },
		put = { { table = "lots", key = key, value = raised } },
	}
	if lot.bidder then
		refund(transaction, key, lot, game.characters({ lot.bidder })[lot.bidder])
	end
	return transaction
end

--- The item goes straight to the buyer's bag.
function lots.buy(key: string, lot: Lot): Transaction
	local people = game.characters({ lot.seller, lot.bidder or lot.seller })
	local transaction = ending(key, "auction buy-out")
	records.append(transaction, "move", item_of(key))
	deliver(transaction, people[lot.seller], "Sold", lot, { gold = lot.buyout })
	refund(transaction, key, lot, people[lot.bidder or ""])
	return transaction
end

--- For a lot that has no bid.
function lots.cancel(key: string): Transaction
	local transaction = ending(key, "auction cancellation")
	records.append(transaction, "move", item_of(key))
	return transaction
end

local function settle(key: string, lot: Lot, people: { [string]: game.Character })
	local transaction = ending(key, if lot.bidder then "auction sale" else "auction expiry")
	if lot.bidder then
		deliver(transaction, people[lot.bidder], "Won", lot, item_of(key))
		deliver(transaction, people[lot.seller], "Sold", lot, { from = escrow_of(key), gold = lot.bid })
	else
		deliver(transaction, people[lot.seller], "Not sold", lot, item_of(key))
	end
	game.transact(transaction)
end

local function settle_ended(due: number)
	local page = records.overdue("lots", "ends", due // EXPIRY_PERIOD_SECONDS)
	local names, ids = {}, {}
	for _, record in page.records do
		table.insert(names, escrow_of(record.key))
		table.insert(ids, record.value.seller)
		if record.value.bidder then
			table.insert(ids, record.value.bidder)
		end
	end
	local escrows, people = game.containers(names), game.characters(ids)
	for _, record in page.records do
		if is_backed(escrows[escrow_of(record.key)]) then
			settle(record.key, record.value, people)
		else
			game.transact({ remove = { { table = "lots", key = record.key } } })
		end
	end
end

--- `auction.setup` calls this.
function lots.setup()
	game.table("lots", {
		sorts = {
			price = { "price" },
			name = { "name", "price" },
			kind = { "kind", "price" },
			seller = { "seller", "ends" },
			bidder = { "bidder", "ends" },
			ends = { "ends" },
		},
	})
	-- By "WORD/ITEM", for each word of an item's name after the first: that name.
	game.table("lot_words")
	game.every("auction_expiry", EXPIRY_PERIOD_SECONDS, settle_ended)
end

return lots

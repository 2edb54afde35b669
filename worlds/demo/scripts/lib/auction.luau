--!strict
-- The auction house: the panel in which a player searches, bids, buys and sells. lots.luau has the rules.

local game = require("@tessera")
local letters = require("./letters")
local lots = require("./lots")
local mistakes = require("./mistakes")
local panel = require("./panel")

type Entity = game.Entity
type Lot = lots.Lot
--- A lot, and the price that the player saw on its button.
type Shown = { key: string, gold: number }

export type Settings = {
	--- The kinds of NPC that open it. Without any, the game's menu does.
	npcs: { string }?,
	--- The gold that a listing costs.
	fee: number?,
	--- The durations that a seller can choose from.
	hours: { number }?,
	--- The kinds that a player can search by. An item's kind is its slot, or "other".
	kinds: { string }?,
}

local HOUR_SECONDS = 3600
local HOURS_DEFAULT = { 12, 24, 48 }
--- It is never free, since only the fee bounds how many lots one player lists.
local FEE_DEFAULT = 1
--- Even if each item has the most data, a page fits in one event.
local PAGE_LOTS = 10
local TABS = { "Buy", "Sell", "My lots", "My bids" }
local HIGHER_BID: panel.Input =
	{ name = "bid", label = "Bid more than the next bid", kind = "number", min = 1, optional = true }
local GONE = "That lot is no longer for sale."

local auction = {}

local status = { is_set_up = false }

local function query_of(player: Entity, state: panel.State): game.PageQuery
	if state.tab == "My lots" then
		return { sort = "seller", equal = { player.character } }
	elseif state.tab == "My bids" then
		return { sort = "bidder", equal = { player.character } }
	elseif state.prefix then
		return { sort = "name", prefix = state.prefix }
	elseif state.kind then
		return { sort = "kind", equal = { state.kind } }
	end
	return { sort = "price" }
end

local function buttons_of(player: Entity, key: string, lot: Lot): { panel.Button }
	if lot.ends <= game.now() then
		return { { text = "Ended", disabled = true } }
	elseif lot.seller == player.character then
		return { { text = "Cancel", action = "cancel", argument = key, disabled = lot.bid ~= nil } }
	end
	return {
		{
			text = "Bid",
			action = "bid",
			argument = { key = key, gold = lot.price },
			inputs = { "bid" },
			disabled = lot.price == lot.buyout,
		},
		{
			text = "Buy",
			action = "buy",
			argument = { key = key, gold = lot.buyout },
			confirm = `Buy {lot.count} {lots.name_of(lot.item)} for {lot.buyout} gold?`,
			disabled = not lot.buyout,
		},
	}
end

local function gold_cell(gold: number?): panel.Cell
	return if gold then { gold = gold } else ""
end

local function searching(settings: Settings, state: panel.State): panel.Block
	local buttons: { panel.Button } = { { text = "Search", action = "search" }, { text = "All", go = {} } }
	for _, kind in settings.kinds or {} do
		table.insert(buttons, { text = kind, go = { kind = kind } })
	end
	for _, match in if state.name then lots.names_with(state.name :: string) else {} do
		table.insert(buttons, { text = match, go = { name = state.name, prefix = match }, disabled = match == state.prefix })
	end
	local name: panel.Input = { name = "name", label = "Name", kind = "text", value = state.name, optional = true }
	return { inputs = { name }, buttons = buttons }
end

--- What the names of the lots to show start with: the text, or else the first name with such a word.
local function prefix_for(text: string): string
	local typed = string.lower(text)
	local has_lots = #game.page("lots", { sort = "name", prefix = typed, limit = 1 }).records > 0
	return if has_lots then typed else lots.names_with(typed)[1] or typed
end

local function browsing(settings: Settings, player: Entity, state: panel.State): panel.View
	local query = query_of(player, state)
	query.after, query.limit = state.after, PAGE_LOTS
	local page = game.page("lots", query)
	local rows: { panel.Row } = {}
	for index, record in page.records do
		local lot: Lot = record.value
		rows[index] = {
			cells = { record.value, gold_cell(lot.bid), gold_cell(lot.price), gold_cell(lot.buyout), { time = lot.ends } },
			buttons = buttons_of(player, record.key, lot),
		}
	end
	local columns = { "Item", "Highest bid", "Next bid", "Buy-out", "Ends" }
	local body: { panel.Block } = if (state.tab or "Buy") == "Buy" then { searching(settings, state) } else {}
	if state.tab ~= "My lots" and #rows > 0 then
		table.insert(body, { inputs = { HIGHER_BID } })
	end
	table.insert(body, { columns = columns, rows = rows, empty = "There are no such lots." })
	return { title = "Auction house", tabs = TABS, body = body, next = page.next }
end

local function can_be_sold(stack: game.Stack): boolean
	return not stack.worn and not stack.bound
end

local function selling(settings: Settings): panel.View
	local durations = {}
	for index, hours in settings.hours or HOURS_DEFAULT do
		durations[index] = tostring(hours)
	end
	local form: panel.Block = {
		text = `A listing costs {settings.fee or FEE_DEFAULT} gold, even if the lot is not sold.`,
		inputs = {
			{ name = "stack", label = "Item", kind = "stack", filter = can_be_sold },
			{ name = "price", label = "Starting price", kind = "number", min = 1 },
			{ name = "buyout", label = "Buy-out", kind = "number", min = 1, optional = true },
			{ name = "hours", label = "Hours", kind = "choice", choices = durations, value = durations[1] },
		},
		buttons = { { text = "List it", action = "list" } },
	}
	return { title = "Auction house", tabs = TABS, body = { form } }
end

local function list(settings: Settings, player: Entity, inputs: { [string]: any }): (boolean, string?)
	if inputs.buyout and inputs.buyout < inputs.price then
		return false, "The buy-out cannot be below the starting price."
	end
	local item = game.item(inputs.stack.item)
	local transaction = lots.list(player, inputs.stack, {
		price = inputs.price,
		buyout = inputs.buyout,
		seconds = (tonumber(inputs.hours) :: number) * HOUR_SECONDS,
		fee = settings.fee or FEE_DEFAULT,
		kind = item and item.slot or "other",
	})
	panel.transact(player, transaction, { success = "Your lot is listed.", state = { tab = "My lots" } })
	return true, nil
end

local function bid(player: Entity, shown: Shown, inputs: { [string]: any }): (boolean, string?)
	local lot, gold = lots.find_open(shown.key), inputs.bid or shown.gold
	if not lot then
		return false, GONE
	elseif gold < lot.price then
		return false, `The next bid must be at least {lot.price} gold.`
	elseif lot.buyout and gold >= lot.buyout then
		return false, `You can buy it at once for {lot.buyout} gold.`
	end
	panel.transact(player, lots.bid(player, shown.key, lot, gold), { success = `You have bid {gold} gold.` })
	return true, nil
end

local function buy(player: Entity, shown: Shown): (boolean, string?)
	local lot = lots.find_open(shown.key)
	if not lot then
		return false, GONE
	elseif lot.buyout ~= shown.gold then
		return false, "Its price has changed."
	end
	panel.transact(player, lots.buy(shown.key, lot), { success = `You have bought it for {shown.gold} gold.` })
	return true, nil
end

local function cancel(player: Entity, key: string): (boolean, string?)
	local lot = lots.find_open(key)
	if not lot then
		return false, GONE
	elseif lot.bid then
		return false, "A lot that has a bid cannot be cancelled."
	end
	panel.transact(player, lots.cancel(key), { success = "The item is back in your bag." })
	return true, nil
end

local function mistake_in(settings: Settings): string?
	local function in_kind(kind: any): string?
		return if type(kind) == "string" then nil else `expected a slot or "other", found a {type(kind)}`
	end
	local function in_hours(hours: any): string?
		return mistakes.in_count("hours", hours)
	end
	local types = { npcs = "table|nil", fee = "number|nil", hours = "table|nil", kinds = "table|nil" }
	return mistakes.in_fields(settings, types)
		or mistakes.in_list("NPC", settings.npcs, mistakes.in_kind)
		or mistakes.in_count("fee", settings.fee)
		or mistakes.in_list("duration", settings.hours, in_hours)
		or mistakes.in_list("kind", settings.kinds, in_kind)
		or (if settings.hours and #settings.hours == 0 then `"hours" is empty` else nil)
		or if letters.is_set_up() then nil else "it pays by mail, so call mail.setup first"
end

function auction.setup(settings: Settings)
	local mistake = mistake_in(settings) or status.is_set_up and "it is set up already"
	if mistake then
		error(`the auction: {mistake}`, 2)
	end
	status.is_set_up = true
	local npcs: { string } = settings.npcs or {}
	panel.add("auction", {
		label = if #npcs == 0 then "Auction" else nil,
		view = function(player, state)
			return if state.tab == "Sell" then selling(settings) else browsing(settings, player, state)
		end,
		actions = {
			search = function(_, _, inputs, state)
				state.name, state.kind, state.after = inputs.name, nil, nil
				state.prefix = inputs.name and prefix_for(inputs.name)
			end,
			list = function(player, _, inputs)
				return list(settings, player, inputs)
			end,
			bid = bid,
			buy = buy,
			cancel = cancel,
		},
	})
	for _, kind in npcs do
		panel.offer(kind, "Show me the auctions.", "auction")
	end
	lots.setup()
end

return auction

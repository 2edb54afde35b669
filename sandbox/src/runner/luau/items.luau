--!strict
-- What a player does with the items in its bag, and trading.

local base, Players, Commands = require("./base"), require("./players"), require("./commands")
local fail, show, know, check_type = base.fail, base.show, base.know, base.check_type
local Player, own_of, perform = Players.Player, Players.own_of, Commands.perform

type Stack = { id: string, item: string?, count: number, worn: string?, bound: boolean? }

--- The id by which commands name a player's gold.
local GOLD_STACK = "0"
--- No stack has this id. If a test names what the player lacks, it is for the server to refuse.
local NO_STACK = "9223372036854775807"

function Player.items(self: any, item: string?): { Stack }
	local found = {}
	local key = item and know("item", item)
	for _, stack in Players.ask(own_of(self), "stacks") do
		if not key or stack.item == key then
			table.insert(found, stack)
		end
	end
	return found
end

local function check_stack(stack: any): Stack
	if type(stack) ~= "table" or getmetatable(stack) or type(stack.id) ~= "string" then
		fail(`{show(stack)} is neither the key of an item nor a stack from \`items\``)
	end
	return stack
end

--- For a key, the oldest stack that is worn, or that is not.
local function stack_of(player: any, item: any, is_worn: boolean): Stack
	if type(item) ~= "string" then
		return check_stack(item)
	elseif item == "gold" then
		return { id = GOLD_STACK, count = Player.count(player, item) }
	end
	for _, stack in Player.items(player, item) do
		if (stack.worn ~= nil) == is_worn then
			return stack
		end
	end
	return { id = NO_STACK, count = 1 }
end

function Player.drop(self: any, item: any, count: number?)
	local stack = stack_of(self, item, false)
	perform(self, "drop", { stack = stack.id, count = count or stack.count })
end

function Player.use(self: any, item: any)
	perform(self, "use", { stack = stack_of(self, item, false).id })
end

function Player.equip(self: any, item: any)
	perform(self, "equip", { stack = stack_of(self, item, false).id })
end

function Player.unequip(self: any, item: any)
	perform(self, "unequip", { stack = stack_of(self, item, true).id })
end

--- Adds `count` of the item to `counts`, which go by stack. Bound ones come last.
local function gather(player: any, item: string, count: number, counts: { [string]: number })
	check_type(count, "number", `the count of {show(item)}`)
	for _, is_bound in { false, true } do
		for _, stack in Player.items(player, item) do
			local id = stack.id
			if count > 0 and stack.bound == is_bound and not stack.worn and not counts[id] then
				counts[id] = math.min(count, stack.count)
				count -= counts[id]
			end
		end
	end
	if count ~= 0 then
		counts[NO_STACK] = count
	end
end

function Player.offer(self: any, partner: any, offer: any)
	check_type(offer, "table", "an offer")
	local counts = {}
	for _, stack in ipairs(offer) do
		counts[check_stack(stack).id] = stack.count
	end
	for item, count in offer do
		if type(item) == "string" and item ~= "gold" then
			gather(self, item, count, counts)
		end
	end
	perform(self, "offer", { partner = Players.aim(self, partner).id, counts = counts, gold = offer.gold or 0 })
end

function Player.accept_trade(self: any)
	perform(self, "accept_trade")
end

function Player.cancel_trade(self: any)
	perform(self, "cancel_trade")
end

function Player.trade(self: any, partner: any, gives: any, gets: any?)
	own_of(partner)
	Player.walk_to(self, partner)
	Player.offer(self, partner, gives)
	Player.offer(partner, self, gets or {})
	Player.accept_trade(partner)
	Player.accept_trade(self)
end

return { stack_of = stack_of }

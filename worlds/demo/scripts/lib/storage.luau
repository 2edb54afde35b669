--!strict
-- The part of a panel that moves items and gold between the bag and a container. A bank and a guild's
-- vault are both made of it.

local game = require("@tessera")
local items = require("./items")
local panel = require("./panel")

type Entity = game.Entity

export type Store = {
	--- Of the container, which the first deposit makes.
	name: string,
	size: number,
	--- A character's id, or nil for the world.
	owner: string?,
	--- For the ledger, which adds "deposit" or "withdrawal".
	reason: string,
	--- The player may only put things in.
	is_deposit_only: boolean?,
}

--- Gives the player's store, or nil if it has none. A record that this reads, such as the player's
--- rank, is a condition of the move.
export type Find = (player: Entity) -> Store?

local DENIED = "You may not do that."

local storage = {}

--- Gives the `body` and the `next` of a view. `after` is that of the panel's state.
function storage.blocks(store: Store, after: string?): ({ panel.Block }, string?)
	local container = game.container(store.name)
	local stacks: { game.Stack } = if container then container.items else {}
	local slots, next_page, start = items.page(stacks, after)
	local function may_deposit(stack: game.Stack): boolean
		return not stack.worn and not (stack.bound and store.owner == nil)
	end
	local usage = `{#stacks} of {store.size} slots are used.`
	local blocks: { panel.Block } = {
		{
			text = if store.is_deposit_only then usage else `{usage} Click an item to take it out.`,
			slots = slots,
			size = math.clamp(store.size - start, #slots, items.PAGE_STACKS),
			action = if store.is_deposit_only then nil else "withdraw_item",
		},
		{
			inputs = { { name = "stack", label = "Item", kind = "stack", filter = may_deposit } },
			buttons = { { text = "Deposit item", action = "deposit_item" } },
		},
		{
			rows = { { cells = { "Gold kept here", { gold = if container then container.gold else 0 } } } },
			inputs = { { name = "gold", label = "Gold", kind = "number", min = 1 } },
			buttons = {
				{ text = "Deposit gold", action = "deposit_gold" },
				{ text = "Withdraw gold", action = "withdraw_gold", disabled = store.is_deposit_only },
			},
		},
	}
	return blocks, next_page
end

local function transact(player: Entity, store: Store, what: string, move: any)
	panel.transact(player, {
		reason = `{store.reason} {what}`,
		open = { { name = store.name, size = store.size, owner = store.owner } },
		move = { move },
	})
end

local function holds(store: Store, id: string): boolean
	local container = game.container(store.name)
	for _, stack in if container then container.items else {} do
		if stack.id == id then
			return true
		end
	end
	return false
end

--- The actions that the blocks call, in a new table to which a panel can add its own.
function storage.actions(find: Find): { [string]: panel.Action }
	local function deposit(player: Entity, goods: game.Selection): (boolean, string?)
		local store = find(player)
		if not store then
			return false, DENIED
		end
		transact(player, store, "deposit", { to = store.name, stack = goods.stack, count = goods.count, gold = goods.gold })
		return true, nil
	end

	local function withdraw(player: Entity, goods: game.Selection): (boolean, string?)
		local store = find(player)
		if not store or store.is_deposit_only then
			return false, DENIED
		elseif goods.stack and not holds(store, goods.stack) then
			return false, "That is no longer there."
		end
		transact(player, store, "withdrawal", { from = store.name, stack = goods.stack, gold = goods.gold })
		return true, nil
	end

	return {
		deposit_item = function(player, _, inputs)
			return deposit(player, { stack = inputs.stack.id, count = inputs.stack.count })
		end,
		deposit_gold = function(player, _, inputs)
			return deposit(player, { gold = inputs.gold })
		end,
		withdraw_item = function(player, id)
			return withdraw(player, { stack = id })
		end,
		withdraw_gold = function(player, _, inputs)
			return withdraw(player, { gold = inputs.gold })
		end,
	}
end

return storage

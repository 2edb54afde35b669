--!strict
-- Small questions about items, which several modules ask.

local game = require("@tessera")

type Entity = game.Entity

--- So many fit in one event with the rest of a panel, even if each has the most data.
local PAGE_STACKS = 16

local items = { PAGE_STACKS = PAGE_STACKS }

--- Such as { "2 Rat tail", "25 Gold" }.
function items.list(goods: game.Goods): { string }
	local parts = {}
	for item, count in goods do
		table.insert(parts, `{count} {(game.item(item) :: any).name}`)
	end
	table.sort(parts)
	return parts
end

--- Its own name if it has one, or else that of its kind.
function items.name_of(item: game.Stack | game.NewItem): string
	return type(item.data) == "table" and item.data.name or (game.item(item.item) :: any).name
end

--- One page of stacks for a view, by its state's `after`. Also gives the view's `next`, and how many
--- stacks come before the page. If the list has shrunk, it is the last page.
function items.page(stacks: { game.Stack }, after: string?): ({ game.Stack }, string?, number)
	local last_start = math.max(#stacks - 1, 0) // PAGE_STACKS * PAGE_STACKS
	local start = math.min(tonumber(after) or 0, last_start)
	local page = table.move(stacks, start + 1, math.min(start + PAGE_STACKS, #stacks), 1, {})
	return page, if start < last_start then tostring(start + PAGE_STACKS) else nil, start
end

--- The player's stack of this id, worn or not.
function items.find(player: Entity, id: string): game.Stack?
	for _, stack in player:items() do
		if stack.id == id then
			return stack
		end
	end
	return nil
end

--- The items with data, a bonus or a binding that a `take` of so many would destroy, once it has run
--- out of plain ones. A `take` of more than there is destroys nothing.
function items.unique_taken(player: Entity, item: string, count: number): { game.Stack }
	local unique: { game.Stack } = {}
	for _, stack in player:items() do
		if stack.item == item and not stack.worn and (stack.data ~= nil or next(stack.bonus) or stack.bound) then
			table.insert(unique, stack)
		end
	end
	local spare = player:count(item) - count
	return if spare < 0 then {} else table.move(unique, 1, #unique - spare, 1, {})
end

--- Why the player cannot pay this cost with plain items, or nil.
function items.lack(player: Entity, cost: game.Goods): string?
	local missing = {}
	for item, count in cost do
		if player:count(item) < count or #items.unique_taken(player, item, count) > 0 then
			missing[item] = count
		end
	end
	return if next(missing) then `You need {table.concat(items.list(missing), ", ")}.` else nil
end

return items

--!strict
-- Small questions about items, which several modules ask.

local game = require("@tessera")

type Entity = game.Entity

local items = {}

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

--- The player's stack of this id, worn or not.
function items.find(player: Entity, id: string): game.Stack?
	for _, stack in player:items() do
		if stack.id == id then
			return stack
		end
	end
	return nil
end

--- Whether a `take` of so many would run out of plain items, and go on to one with data or a bonus.
function items.would_take_unique(player: Entity, item: string, count: number): boolean
	local unique = 0
	for _, stack in player:items() do
		if stack.item == item and not stack.worn and (stack.data ~= nil or next(stack.bonus) or stack.bound) then
			unique += stack.count
		end
	end
	local all = player:count(item)
	return count <= all and count > all - unique
end

--- Why the player cannot pay this cost with plain items, or nil.
function items.lack(player: Entity, cost: game.Goods): string?
	local missing = {}
	for item, count in cost do
		if player:count(item) < count or items.would_take_unique(player, item, count) then
			missing[item] = count
		end
	end
	return if next(missing) then `You need {table.concat(items.list(missing), ", ")}.` else nil
end

return items

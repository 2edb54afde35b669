--!strict
-- Refining: an NPC raises an item to +1, +2 and so on, at a cost and by chance. It stays the same item.
--
-- A player who could have a failure refused would never fail. So whatever the roll, the transaction
-- takes the same cost, needs the same item at the same revision, and needs no room in the bag. And the
-- player is told nothing until it has committed.

local game = require("@tessera")
local items = require("./items")
local mistakes = require("./mistakes")
local panel = require("./panel")

type Entity = game.Entity

export type Level = {
	--- Of reaching this level from the one before, from 0 to 1.
	chance: number,
	cost: game.Goods,
	--- Added to that of the levels before.
	bonus: game.Bonus,
	--- What a failure does to the item: nothing, a level less, or its end. By default "keep".
	failure: ("keep" | "lower" | "break")?,
}

export type Forge = {
	title: string,
	items: { string },
	--- +1 first.
	levels: { Level },
	--- It may add to the transaction of a success, but nothing that a failure needs.
	on_success: ((player: Entity, transaction: game.Transaction, plus: number) -> ())?,
}

type Choice = { stack: string, plus: number }

local RISKS: { [string]: string } = { lower = "the item loses a level", ["break"] = "the item is destroyed" }

local refining = {}

--- By the kind of NPC.
local forges: { [string]: Forge } = {}

local function plus_of(stack: game.Stack): number
	return stack.data and stack.data.plus or 0
end

--- Nil if the forge cannot raise this item.
local function next_level(forge: Forge, stack: game.Stack): Level?
	local fits = table.find(forge.items, stack.item) and (stack.data == nil or type(stack.data) == "table")
	return if fits then forge.levels[plus_of(stack) + 1] else nil
end

--- The update that takes an item one level up or down, or with 0 leaves it as it is.
local function stepped(forge: Forge, stack: game.Stack, step: number): any
	if step == 0 then
		return { stack = stack.id }
	end
	local plus = plus_of(stack) + step
	local data, bonus = table.clone(stack.data or {}), table.clone(stack.bonus)
	data.plus = if plus > 0 then plus else nil
	for stat, amount in forge.levels[math.max(plus, plus - step)].bonus do
		local sum = (bonus[stat] or 0) + step * amount
		bonus[stat] = if sum ~= 0 then sum else nil
	end
	return { stack = stack.id, data = data, bonus = bonus }
end

local function refine(player: Entity, forge: Forge, choice: Choice): (boolean, string?)
	local stack = items.find(player, choice.stack)
	local level = stack and plus_of(stack) == choice.plus and next_level(forge, stack)
	if not stack or not level then
		return false, "That item has changed, or is gone."
	elseif stack.worn and level.failure == "break" then
		-- What is worn can be updated but not destroyed, so only the failure would be refused.
		return false, "Take it off first."
	end
	local lack = items.lack(player, level.cost)
	if lack then
		return false, lack
	end

	local transaction: game.Transaction = { reason = "refine", take = table.clone(level.cost), done = "refined" }
	local name, plus = items.name_of(stack), choice.plus
	if math.random() < level.chance then
		transaction.update = { stepped(forge, stack, 1) }
		transaction.data = { is_good = true, text = `{name} is now +{plus + 1}.` }
		if forge.on_success then
			forge.on_success(player, transaction, plus + 1)
		end
	elseif level.failure == "break" then
		transaction.destroy = { { stack = stack.id } }
		transaction.data = { is_good = false, text = `It failed, and {name} is destroyed.` }
	else
		local step = if level.failure == "lower" and plus > 0 then -1 else 0
		transaction.update = { stepped(forge, stack, step) }
		transaction.data = { is_good = false, text = `It failed, and {name} is +{plus + step}.` }
	end
	panel.transact(player, transaction)
	return true, nil
end

local function tell_result(_, refusal: game.Reason?, result: { is_good: boolean, text: string }): (boolean, string?)
	return result.is_good, if refusal then nil else result.text
end

local function row_of(stack: game.Stack, level: Level): panel.Row
	local risk = RISKS[level.failure or "keep"]
	local button: panel.Button = {
		text = `Refine to +{plus_of(stack) + 1}`,
		action = "refine",
		argument = { stack = stack.id, plus = plus_of(stack) },
		confirm = risk and `If it fails, {risk}. Go on?`,
	}
	local chance, cost = `{math.round(level.chance * 1000) / 10}%`, table.concat(items.list(level.cost), ", ")
	return { cells = { stack, chance, cost }, buttons = { button } }
end

local function view(player: Entity, forge: Forge, after: string?): panel.View
	local fitting, rows = {}, {}
	for _, stack in player:items() do
		if next_level(forge, stack) then
			table.insert(fitting, stack)
		end
	end
	local page, next_page = items.page(fitting, after)
	for index, stack in page do
		rows[index] = row_of(stack, next_level(forge, stack) :: Level)
	end
	local list: panel.Block = { columns = { "Item", "Chance", "Cost" }, rows = rows, empty = "You have nothing that can be refined here." }
	return { title = forge.title, body = { list }, next = next_page }
end

local function mistake_in(forge: Forge): string?
	local function in_level(level: Level): string?
		local types = { chance = "number", cost = "table", bonus = "table", failure = "string|nil" }
		local mistake = mistakes.in_fields(level, types)
			or mistakes.in_chance(level.chance)
			or mistakes.in_goods("cost", level.cost)
			or mistakes.in_bonus(level.bonus)
			or mistakes.in_choice("failure", level.failure, { "keep", "lower", "break" })
		for _, item in if mistake then {} else forge.items do
			if level.cost[item] then
				return `cost: "{item}" is refined here, so the cost could take the item itself`
			end
		end
		return mistake
	end
	return mistakes.in_fields(forge, { title = "string", items = "table", levels = "table", on_success = "function|nil" })
		or mistakes.in_unique_items(forge.items)
		or mistakes.in_list("level", forge.levels, in_level)
end

--- Lets a kind of NPC refine items.
function refining.add(kind: string, forge: Forge)
	local mistake = mistakes.in_kind(kind) or mistake_in(forge) or forges[kind] and "it has one already"
	if mistake then
		error(`the forge of {kind}: {mistake}`, 2)
	end
	forges[kind] = forge
	panel.add(`refining {kind}`, {
		view = function(player, state)
			return view(player, forge, state.after)
		end,
		actions = {
			refine = function(player, choice: Choice)
				return refine(player, forge, choice)
			end,
		},
		done = { refined = tell_result },
	})
	panel.offer(kind, "Refine an item.", `refining {kind}`)
end

return refining

--!strict
-- Crafting: an NPC turns materials into an item, by a recipe. The item may get affixes.

local game = require("@tessera")
local affixes = require("./affixes")
local items = require("./items")
local mistakes = require("./mistakes")
local panel = require("./panel")

type Entity = game.Entity

export type Recipe = {
	item: string,
	--- How many it makes. By default 1.
	count: number?,
	--- The materials, and any "gold".
	cost: game.Goods,
	--- It is shown, and can be used, only while this is true.
	when: ((player: Entity) -> boolean)?,
}

export type Workshop = { title: string, recipes: { Recipe } }

--- Each item that does not stack is rolled by itself, and a transaction can create 32.
local ROLLS_MAX = 32

local crafting = {}

--- By the kind of NPC.
local workshops: { [string]: Workshop } = {}

local function is_known(player: Entity, recipe: Recipe): boolean
	return not recipe.when or recipe.when(player)
end

local function view(player: Entity, workshop: Workshop): panel.View
	local rows: { panel.Row } = {}
	for index, recipe in workshop.recipes do
		if is_known(player, recipe) then
			local button: panel.Button = { text = "Craft", action = "craft", argument = index }
			local product: game.NewItem = { item = recipe.item, count = recipe.count }
			local cells: { panel.Cell } = { product, table.concat(items.list(recipe.cost), ", ") }
			table.insert(rows, { cells = cells, buttons = { button } })
		end
	end
	return { title = workshop.title, body = { { columns = { "Makes", "Needs" }, rows = rows, empty = "No recipes." } } }
end

local function craft(player: Entity, recipe: Recipe): (boolean, string?)
	local obstacle = if is_known(player, recipe) then items.lack(player, recipe.cost) else "You cannot make that."
	if obstacle then
		return false, obstacle
	end
	local kind, count = game.item(recipe.item) :: any, recipe.count or 1
	local made: { any } = {}
	if kind.stack > 1 then
		made[1] = { item = recipe.item, count = count }
	else
		for index = 1, count do
			made[index] = affixes.roll(recipe.item)
		end
	end
	-- The player learns the roll only once it has paid for it.
	local name = if count == 1 then items.name_of(made[1]) else `{count} {kind.name}`
	panel.transact(player, { reason = "craft", take = recipe.cost, create = made }, { success = `You have made: {name}.` })
	return true, nil
end

local function in_recipe(recipe: Recipe): string?
	local mistake = mistakes.in_fields(recipe, { item = "string", count = "number|nil", cost = "table", when = "function|nil" })
		or mistakes.in_item(recipe.item)
		or mistakes.in_goods("cost", recipe.cost)
	if mistake then
		return mistake
	elseif not next(recipe.cost) then
		return `"cost" is empty, which would give players endless items`
	end
	local stacks = (game.item(recipe.item) :: any).stack > 1
	return mistakes.in_count("count", recipe.count, if stacks then nil else ROLLS_MAX)
end

--- Gives a kind of NPC recipes.
function crafting.add(kind: string, workshop: Workshop)
	local mistake = mistakes.in_kind(kind)
		or mistakes.in_fields(workshop, { title = "string", recipes = "table" })
		or mistakes.in_list("recipe", workshop.recipes, in_recipe)
		or workshops[kind] and "it has one already"
	if mistake then
		error(`the workshop of {kind}: {mistake}`, 2)
	end
	workshops[kind] = workshop
	panel.add(`crafting {kind}`, {
		view = function(player)
			return view(player, workshop)
		end,
		actions = {
			craft = function(player, index: number)
				return craft(player, workshop.recipes[index])
			end,
		},
	})
	panel.offer(kind, "What can you make?", `crafting {kind}`)
end

return crafting

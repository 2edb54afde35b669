--!strict
-- Points to spend on stats. The spent ones are the player's bonus "points", and the rest follow from
-- its level, so there is no counter to keep in step.

local game = require("@tessera")
local panel = require("./lib/panel")

local POINTS_PER_LEVEL = 3
local STATS = {
	{ key = "strength", name = "Strength", effect = "Health, sword damage and poison resistance" },
	{ key = "dexterity", name = "Dexterity", effect = "Bow damage, critical hits and dodging" },
	{ key = "intellect", name = "Intellect", effect = "Mana, spell power and fire resistance" },
}

local function unspent(player: game.Entity): number
	local points = player.level * POINTS_PER_LEVEL
	for _, spent in player:bonus("points") do
		points -= spent
	end
	return points
end

local function view(player: game.Entity): panel.View
	local points = unspent(player)
	local rows: { panel.Row } = {}
	for _, stat in STATS do
		table.insert(rows, {
			cells = { stat.name, player:stat(stat.key), { text = stat.effect, tone = "faint" } },
			buttons = { { text = "+1", action = "spend", argument = stat.key, disabled = points < 1 } },
		})
	end
	return { title = "Stat points", body = { { text = `Points to spend: {points}`, rows = rows } } }
end

local function spend(player: game.Entity, stat: string): (boolean?, string?)
	if unspent(player) < 1 then
		return false, "You have no points left."
	end
	local spent = player:bonus("points")
	spent[stat] = (spent[stat] or 0) + 1
	-- Unlike `set_bonus`, a transaction shows the panel again once the stat has changed.
	panel.transact(player, { bonuses = { points = spent } })
	return nil, nil
end

panel.add("points", { label = "Stat points", view = view, actions = { spend = spend } })

local function remind(player: game.Entity)
	if unspent(player) > 0 then
		player:tell("You have stat points to spend. Press M, and choose Stat points.")
	end
	panel.refresh(player, "points")
end

game.on_enter(remind)
game.on_level(remind)

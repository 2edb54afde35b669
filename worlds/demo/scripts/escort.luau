--!strict
-- An escort is a pet with no skills. Each player leads a Wren of its own, so nobody waits for a turn.

local game = require("@tessera")
local dialogue = require("./lib/dialogue")

type Entity = game.Entity

local GOLD, EXPERIENCE = 30, 50
local FOOTPADS, FOOTPAD_SECONDS = 2, 60
--- She must be this near when the player reaches the quarry.
local ARRIVAL_CELLS = 8

local function ward_of(player: Entity): Entity?
	return player:pets("apprentice")[1]
end

local function is_offered(player: Entity): boolean
	return not player:get("has_escorted") and not ward_of(player)
end

dialogue.add("foreman", {
	start = {
		text = "There is copper just south-east of here, and far more at my quarry. Take what you can dig.",
		options = { { text = "Have you any work?", when = is_offered, to = "offer" } },
	},
	offer = {
		text = `Wren has the quarry's wages. Take her up the north road and out of the gate, for {GOLD} gold.`,
		options = {
			{
				text = "She is safe with me.",
				when = is_offered,
				act = function(player)
					player:set("ambush_is_due", true)
					player:spawn("apprentice", { owner = player })
				end,
			},
			{ text = "Not now." },
		},
	},
})

game.on_spawn("apprentice", function(wren)
	wren:say("North, and through the gate. I am right behind you.")
end)

game.on_area("overworld/north_road", function(player)
	local wren = ward_of(player)
	if wren and player:get("ambush_is_due") then
		player:set("ambush_is_due", nil)
		wren:say("Bandits! Keep them off me!")
		for _ = 1, FOOTPADS do
			player:spawn("footpad", { at = { x = player.x, y = player.y - 4 }, seconds = FOOTPAD_SECONDS, engage = wren })
		end
	end
end)

game.on_death("apprentice", function(wren)
	local owner = wren.owner
	if owner then
		owner:tell("Wren is carried home, hurt. Speak to Garrick to try again.")
	end
end)

local function arrive(player: Entity)
	local wren = ward_of(player)
	if not wren or not player:is_in("overworld/quarry") then
		return
	elseif player:distance(wren) > ARRIVAL_CELLS or #player:near(ARRIVAL_CELLS, "footpad") > 0 then
		player:start_timer("arrive", 1)
		return
	end
	-- The claim removes her in the same step that pays.
	player:transact({
		reason = "escort",
		claim = wren,
		give = { gold = GOLD },
		experience = EXPERIENCE,
		set = { has_escorted = true },
		done = "escorted",
	})
end

game.on_area("overworld/quarry", arrive)
game.on_timer("arrive", arrive)

game.on_done("escorted", function(player, refusal)
	if not refusal then
		player:tell(`Wren is safe at the quarry, and pays you {GOLD} gold.`)
	end
end)

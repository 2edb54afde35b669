--!strict
-- The ranger's wolf. The server makes a pet follow and fight; this script decides when there is one.

local game = require("@tessera")

local STRENGTH_PER_LEVEL = 2

local function call_wolf(player: game.Entity)
	for _, pet in player:pets() do
		pet:remove()
	end
	player:spawn("wolf", { owner = player })
	player:set("has_wolf", true)
end

game.on_cast("call_wolf", call_wolf)

-- A pet vanishes when its owner logs out.
game.on_enter(function(player: game.Entity)
	if player:get("has_wolf") then
		call_wolf(player)
	end
end)

game.on_spawn("wolf", function(wolf: game.Entity)
	if wolf.owner then
		wolf:set_bonus("owner", { strength = STRENGTH_PER_LEVEL * wolf.owner.level })
	end
end)

game.on_death("wolf", function(wolf: game.Entity)
	if wolf.owner then
		wolf.owner:set("has_wolf", nil)
	end
end)

--!strict
-- A pet. The server makes it follow and fight. This script only says when it comes and goes.

local game = require("@tessera")

type Entity = game.Entity

local function send_away(player: Entity)
	for _, pet in player:pets("hound") do
		pet:remove()
	end
	player:set("has_hound", nil)
end

local function call(player: Entity)
	send_away(player)
	player:spawn("hound", { owner = player })
	player:set("has_hound", true)
end

game.on_cast("call_hound", call)
game.on_command("dismiss", "everyone", send_away)

-- A pet vanishes when its owner leaves the world.
game.on_enter(function(player)
	if player:get("has_hound") then
		call(player)
	end
end)

game.on_death("hound", function(hound)
	local owner = hound.owner
	if owner then
		owner:set("has_hound", nil)
		owner:tell("Your hound has fallen. You can call another.")
	end
end)

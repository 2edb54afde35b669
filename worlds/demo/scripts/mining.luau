--!strict
-- Ore veins. Of all who claim a vein, even on different nodes, only one gets the ore.

local game = require("@tessera")

local REFUSALS: { [string]: string } = {
	claimed = "Somebody was quicker.",
	inventory_full = "You have no room for the ore.",
}

game.on_interact("copper_vein", function(player, vein)
	local count = math.random(1, 3)
	player:transact({ reason = "mining", claim = vein, give = { copper_ore = count }, done = "mined", data = count })
end)

game.on_done("mined", function(player, refusal, count: number)
	player:tell(if refusal then REFUSALS[refusal] or "Please try that again." else `You mine {count} copper ore.`)
end)

local game = require("@tessera")

game.on_command("summon", "everyone", function(player)
	player:spawn("hound", { owner = player })
end)

game.on_command("hide", "everyone", function(player)
	player:hide()
end)

game.on_damage("feint", function()
	return false
end)

game.on_interact("vein", function(player, vein)
	player:transact({ claim = vein, give = { gold = 1 } })
end)

local game = require("@tessera")

game.on_command("train", "everyone", function(player)
	player:learn("mend")
	player:learn("sweep")
	player:spawn("hound", { owner = player })
end)

game.on_interact("chest", function(player)
	player:tell("You open the chest.")
	player:transact({ give = { trophy = 1 }, forget = { "jab" } })
end)

local game = require("@tessera")

game.table("stock")
game.table("days")

game.every("day", 86400, function(due)
	game.transact({ put = { { table = "days", key = tostring(due), value = true } } })
	game.tell("criers", `Day {due // 86400}`)
end)

game.on_operator("restock", { fields = { count = "integer" } }, function(fields)
	if fields.count < 1 then
		return false, "Too few."
	end
	game.transact({ add = { { table = "stock", key = "axe", field = "left", amount = fields.count } } })
	return { added = fields.count }
end)

game.on_request("buy", {}, function(player)
	local stock = game.record("stock", "axe")
	if not stock or stock.left == 0 then
		return false
	end
	player:transact({ give = { axe = 1 }, put = { { table = "stock", key = "axe", value = { left = stock.left - 1 } } } })
	return true
end)

game.on_request("stow", { fields = { stack = "text" } }, function(player, fields)
	player:transact({
		open = { { name = "chest", size = 2, owner = player.character } },
		move = { { stack = fields.stack, to = "chest" }, { gold = 1, to = "chest" } },
	})
end)

game.on_request("listen", {}, function(player)
	player:join("criers", "Criers")
end)

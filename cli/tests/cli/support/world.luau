--!strict
-- The least that banks, mails and auctions one sword, and a shop that sells gems.

local game = require("@tessera")

game.table("gems")
game.table("notes")
game.property("title", "owner")

local function bank(player: game.Entity): string
	return `bank/{player.character}`
end

game.on_loot("dummy", function()
	return { { item = "sword", data = { plus = 0 } } }
end)

game.on_request("refine", {}, function(player)
	local update = { stack = player:items()[1].id, data = { plus = 1 }, bonus = { attack = 7 } }
	player:transact({ reason = "refine", update = { update } })
end)

game.on_request("deposit", {}, function(player)
	player:transact({
		reason = "deposit",
		open = { { name = bank(player), size = 8, owner = player.character } },
		move = { { stack = player:items()[1].id, to = bank(player) } },
	})
end)

game.on_request("mail", { fields = { to = "text" } }, function(player, fields)
	local to = assert(game.character(fields.to)).id
	player:transact({
		reason = "mail",
		open = { { name = "letter/1", size = 1, owner = to } },
		move = { { from = bank(player), all = true, to = "letter/1" } },
	})
end)

game.on_request("sell", {}, function(player)
	player:transact({
		reason = "auction",
		open = { { name = "lot/1", size = 1 } },
		move = { { from = "letter/1", all = true, to = "lot/1" } },
		close = { "letter/1" },
	})
end)

game.on_request("buy", {}, function(player)
	player:transact({ reason = "buy", move = { { from = "lot/1", all = true } }, close = { "lot/1" } })
end)

-- More of each than one page of support's holds.
game.on_request("hoard", { fields = { first = "integer" } }, function(player, fields)
	local open, put = {}, {}
	for number = fields.first, fields.first + 29 do
		table.insert(open, { name = `box/{number}`, size = 1, owner = player.character })
		table.insert(put, { table = "notes", key = `note/{number}`, value = player.name .. " was here", owner = player.character })
	end
	player:transact({ open = open, put = put })
end)

game.on_operator("gems", { fields = { player = "text", count = "integer" } }, function(fields)
	local buyer = game.character(fields.player)
	if not buyer then
		return false, "nobody has that name\n\27[2J"
	end
	game.transact({
		add = { { table = "gems", key = buyer.id, field = "count", amount = fields.count, owner = buyer.id } },
		post = { { to = buyer.id, name = "gems", data = { count = fields.count } } },
	})
	return { character = buyer.id, count = fields.count }
end)

game.on_message("gems", function(player, data)
	player:tell(`You have bought {data.count} gems.`)
end)

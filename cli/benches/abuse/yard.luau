--!strict
-- What the abuse benchmark adds to the demo's scripts. Its requests have the highest rate that a script may set.

local game = require("@tessera")

type Entity = game.Entity

local RATE_MAX = 100

game.on_request("go", {
	fields = { x = "integer", y = "integer" },
	per_second = RATE_MAX,
}, function(player, fields)
	player:teleport({ space = "yard", x = fields.x, y = fields.y })
end)

-- A nearly full bag, so that each inventory that is sent is a large one.
game.on_request("kit", {}, function(player)
	player:transact({ give = { gold = 1000000, pebble = 10000, snack = 10000, rusty_sword = 20 } })
end)

game.on_request("fall", { per_second = RATE_MAX }, function(player)
	player:hurt(player.health)
end)

-- A transaction, which also changes what all who see the player are shown.
local function earn(player: Entity)
	player:set("title", `Paid at {game.now()}`)
	player:transact({ give = { gold = 1 } })
end

game.on_request("earn", { per_second = RATE_MAX }, earn)
game.on_interact("clerk", earn)

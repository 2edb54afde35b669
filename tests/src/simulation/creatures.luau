--!strict
-- The simulator's creatures. Each spawn that it follows has a `serial` of its own.

local game = require("@tessera")

type Entity = game.Entity

-- The simulator puts in the time at which its faults stop.
local LAST_OMEN = 0

game.property("serial", "public")
-- It tells one spell of hiding from the next, even within a tick.
game.property("hidings", "public")

local function on_request(name: string, fields: any, hook: (Entity, any) -> ...boolean?)
	game.on_request(name, { fields = fields, per_second = 100 }, hook)
end

-- Pets and spawns

on_request("summon", { serial = "integer" }, function(player, fields)
	for _, pet in player:pets() do
		pet:remove()
	end
	player:spawn("hound", { owner = player, set = fields })
end)

on_request("plant", { serial = "integer", space = "text", x = "integer", y = "integer" }, function(player, fields)
	local at = { space = fields.space, x = fields.x, y = fields.y }
	player:spawn(if fields.serial % 2 == 0 then "totem" else "pilgrim", { at = at, set = { serial = fields.serial } })
end)

game.every("omen", 2, function(due)
	if due <= LAST_OMEN then
		game.spawn("pilgrim", { at = { space = "field", x = due % 32, y = 5 }, seconds = 3, set = { serial = due } })
	end
end)

game.on_cast("call_imp", function(player)
	player:spawn("imp", { owner = player, seconds = 3 })
end)

game.on_hurt("wolf", function(wolf)
	if #wolf:pets() == 0 then
		wolf:spawn("cub", { owner = wolf, seconds = 2, engage = wolf.target })
	end
end)

on_request("ambush", {}, function(player)
	player:spawn("guard", { seconds = 3 })
	player:spawn("cub", { seconds = 3, faction = "vermin" })
end)

-- Goods. What lies in the cave would go with its instance.

game.on_interact("vein", function(player, vein)
	player:transact({ claim = vein, give = { ore = 1 } })
end)

on_request("scatter", {}, function(player)
	if player.space ~= "cave" then
		player:spawn_loot({ { item = "ore", count = 2 } }, { seconds = 6 })
	end
end)

on_request("sweep", {}, function(player)
	local heap = player:loot_near(12)[1]
	if heap then
		player:remove_loot(heap.id)
	end
end)

on_request("train", {}, function(player)
	local lesson: game.Transaction = {
		take = { gold = 1 },
		bonuses = { lessons = { strength = player:stat("strength") + 1 } },
	}
	if player:knows("pierce") then
		lesson.forget = { "pierce" }
	else
		lesson.learn = { "pierce" }
	end
	player:transact(lesson)
end)

-- Hiding

local function count_hiding(player: Entity)
	player:set("hidings", (player:get("hidings") or 0) + 1)
end

game.on_cast("vanish", count_hiding)

game.on_command("hide", "everyone", function(player)
	if not player.is_hidden then
		count_hiding(player)
		player:hide()
	end
end)

game.on_command("reveal", function(player)
	return player.is_hidden
end, function(player)
	player:reveal()
end)

-- Formulas and refusals

game.on_damage("cleave", function(_, blow)
	return math.random(4) > 1 and blow.damage + blow.stats.strength
end)

game.on_heal("mend", function(_, healing)
	return healing.heal + healing.stats.strength
end)

game.before("chat", function(_, action)
	return action.text ~= "curse"
end)

game.before("move", function(_, action)
	return action.x >= 1
end)

game.before("drop", function(_, action)
	return action.count ~= 7
end)

game.before("cast", function(player, action)
	return action.skill ~= "call_imp" or #player:pets() < 2
end)

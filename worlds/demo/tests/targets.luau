-- A player's row of the cookbook's "Who may target whom". guards.luau and rogue.luau have more of it.
local t = require("@tessera/test")

local function clerics(at)
	return t.player("Ada", { class = "cleric", at = at }), t.player("Ben", { class = "cleric", at = at })
end

local function refused(reason, player, skill, target)
	t.refused(reason, function()
		player:cast(skill, target)
	end)
end

t.test("in the overworld players help each other, and nobody targets an NPC or a vein", function()
	local ada, ben = clerics({ x = 275, y = 267 })
	refused("protected", ada, "smite", ben)
	for _, kind in { "foreman", "copper_vein" } do
		refused("protected", ada, "smite", ada:find(kind))
		refused("protected", ada, "cure", ada:find(kind))
	end
	ada:cast("cure", ben)
	assert(ben:has_buff("mending"))
end)

t.test("in the crypt players harm each other, until they share a party", function()
	local ada, ben = clerics({ space = "crypt", x = 48, y = 79 })
	refused("protected", ada, "cure", ben)
	ada:cast("smite", ben)
	t.wait_until(function()
		return ben.health < ben.health_max
	end)
	ada:invite(ben)
	ben:accept(ada)
	t.wait(2)
	refused("protected", ada, "smite", ben)
	ada:cast("cure", ben)
	assert(ben:has_buff("mending"))
end)

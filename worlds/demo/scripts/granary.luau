--!strict
-- A boss with adds. They are his pets, so they join his fight and vanish when he dies.

local game = require("@tessera")
local quests = require("./lib/quests")

--- He calls a wave as his health falls to each of these parts.
local WAVES = { 2 / 3, 1 / 3 }
local RATS_PER_WAVE = 2

game.on_hurt("rat_king", function(king)
	local wave = (king:get("waves") or 0) + 1
	if WAVES[wave] and king.health <= king.health_max * WAVES[wave] then
		king:set("waves", wave)
		king:say("To me, my brood!")
		for _ = 1, RATS_PER_WAVE do
			king:spawn("brood_rat", { owner = king, engage = king.target })
		end
	end
end)

-- His foes died or fled, and he has gone home to heal.
game.on_home("rat_king", function(king)
	king:set("waves", nil)
	for _, rat in king:pets() do
		rat:remove()
	end
end)

quests.add("rat_king", {
	title = "The king in the granary",
	giver = "trainer",
	text = "The Rat King holds the pillared hall, up the north road on the right. Kill his brood as it comes.",
	thanks = "You listened. Few do.",
	goals = { { kill = "rat_king" } },
	reward = { gold = 50 },
	experience = 80,
})

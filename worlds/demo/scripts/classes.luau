--!strict
-- What the cleric's and the rogue's skills do beyond their entries in skills.toml.

local game = require("@tessera")

local function add_attack(_: game.Entity, healing: game.Healing): number
	return healing.heal + healing.stats.attack
end

game.on_heal("heal", add_attack)
game.on_heal("healing_circle", add_attack)

-- Monsters forget one who hides, so stealth would end any fight.
game.before("cast", function(player, action)
	if action.skill == "stealth" and player.is_fighting then
		player:tell("You cannot hide in a fight.")
		return false
	end
	return true
end)

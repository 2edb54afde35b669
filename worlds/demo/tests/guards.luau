local t = require("@tessera/test")

t.test("the guards kill a rat that chases a player to them", function()
	local ada = t.player("Ada", { at = { x = 255, y = 226 } })
	local rat = ada:find("rat")
	ada:fight(rat, {
		done = function()
			return rat.health < rat.health_max
		end,
	})
	ada:walk_to({ x = 255, y = 234 })
	t.wait_until(function()
		return not rat.is_alive
	end)
	t.wait(1)
	-- She has only the share that her own damage earned.
	assert(ada.experience > 0 and ada.experience < 10)
end)

t.test("a player can heal a guard, and cannot attack one", function()
	local ada = t.player("Ada", { class = "cleric", at = { x = 255, y = 233 } })
	local guard = ada:find("town_guard")
	t.refused("protected", function()
		ada:cast("smite", guard)
	end)
	ada:cast("cure", guard)
	assert(guard:has_buff("mending"))
end)

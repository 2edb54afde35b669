local t = require("@tessera/test")

t.test("only a rogue's party sees it in stealth", function()
	local ada = t.player("Ada", { class = "rogue", at = { x = 255, y = 255 } })
	local ben, cy = t.player("Ben", { at = { x = 257, y = 255 } }), t.player("Cy", { at = { x = 259, y = 255 } })
	ada:invite(ben)
	ben:accept(ada)
	ada:cast("stealth")
	t.wait(0.5)
	assert(ada.is_hidden and ben:sees(ada) and not cy:sees(ada))
end)

t.test("a rogue walks up to a skeleton, ambushes it, cannot hide again, and saps it", function()
	local ada = t.player("Ada", { class = "rogue", at = { x = 234, y = 248 } })
	ada:walk_to({ x = 234, y = 246 })
	t.wait_until(function()
		return ada.space == "barrow"
	end)
	ada:cast("stealth")
	local skeleton = ada:find("barrow_guard")
	ada:walk_to(skeleton)
	t.wait(6)
	t.equal(ada.health, ada.health_max)

	ada:fight(skeleton, {
		done = function()
			return #skeleton:hits() > 0
		end,
	})
	t.equal(skeleton:hits()[1].damage, 6 + 6 + 18 - 1)
	assert(not ada.is_hidden)
	t.refused("refused", function()
		ada:cast("stealth")
	end)
	ada:expect_chat("You cannot hide in a fight.")

	ada:cast("sap", skeleton)
	assert(skeleton:has_buff("asleep"))
	ada:fight(skeleton)
end)

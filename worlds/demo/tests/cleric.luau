local t = require("@tessera/test")

local function cleric(x, y)
	return t.player("Ada", { class = "cleric", at = { x = x, y = y } })
end

t.test("a cleric heals a stranger by the skill's amount plus her attack", function()
	local ada, ben = cleric(255, 255), t.player("Ben", { at = { x = 260, y = 255 }, health = 10 })
	ada:cast("heal", ben)
	t.wait(1.5)
	t.equal(ada:find("warrior"):heals()[1], { cause = "heal", health = 30 + ada.attack })
end)

t.test("her circle heals those who are near, and nobody else", function()
	local ada = cleric(255, 255)
	local near = t.player("Ben", { at = { x = 258, y = 255 }, health = 10 })
	local far = t.player("Cy", { at = { x = 262, y = 255 }, health = 10 })
	ada:cast("healing_circle")
	t.wait(0.5)
	assert(near.health >= far.health + 20)
end)

t.test("she cures a toad's poison, and cannot heal the toad", function()
	local ada, ben = cleric(420, 345), t.player("Ben", { at = { x = 421, y = 345 } })
	local toad = ben:find("toad")
	ben:fight(toad, {
		done = function()
			return ben:has_buff("poisoned")
		end,
	})
	ada:walk_to(ben)
	t.refused("protected", function()
		ada:cast("heal", toad)
	end)
	assert(ben:has_buff("poisoned"))
	ada:cast("cure", ben)
	assert(ben:has_buff("mending") and not ben:has_buff("poisoned"))
end)

local t = require("@tessera/test")

local function accept(player)
	player:interact("foreman")
	player:choose("Have you any work?")
	player:choose("She is safe with me.")
	return player:find("apprentice")
end

local function walk_into_ambush()
	local ada = t.player("Ada", { at = { x = 266, y = 260 } })
	local wren = accept(ada)
	ada:walk_to({ x = 255, y = 212 })
	ada:expect_chat("Bandits!")
	return ada, wren
end

t.test("a new character fights off the ambush, and is paid once", function()
	local ada = walk_into_ambush()
	ada:fight("footpad")
	ada:fight("footpad")
	ada:walk_to({ x = 255, y = 186 })
	ada:expect_chat("Wren is safe")
	t.wait(1)
	t.equal({ ada:count("gold"), ada.experience, #ada:pets() }, { 30, 50, 0 })

	ada:walk_to({ x = 266, y = 260 })
	ada:interact("foreman")
	local page
	repeat
		page = ada:expect_event("dialogue")
	until #page.options == 1
	t.equal(page.options, { "Goodbye." })
end)

t.test("if nobody defends Wren she falls, and the player may try again", function()
	local ada, wren = walk_into_ambush()
	t.wait_until(function()
		return not wren.is_alive
	end, 30)
	ada:expect_chat("Speak to Garrick")
	ada:walk_to({ x = 266, y = 260 })
	t.equal(accept(ada).owner, ada)
	t.equal(ada:count("gold"), 0)
end)

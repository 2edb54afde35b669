local t = require("@tessera/test")

local function pupil(details)
	details.at = { x = 248, y = 251 }
	local ada = t.player("Ada", details)
	ada:interact("trainer")
	ada:choose("Teach me.")
	return ada
end

t.test("a new character can take only the free lesson, and keeps it", function()
	local ada = pupil({})
	t.equal(ada:press("Learn", "Call hound").success, "You have learned Call hound.")
	for index, button in { "(Known)", "(Level 2)", "(Level 3)" } do
		assert(string.find(ada.panel.rows[index], button, 1, true), ada.panel.rows[index])
	end
	ada:log_out()
	ada:log_in()
	t.equal(ada:skills(), { "slash", "whirlwind", "second_wind", "charge", "call_hound" })
end)

t.test("a lesson is learned only if it is paid for", function()
	local ada = pupil({ experience = 150, items = { gold = 70 } })
	ada:press("Learn", "Cleave")
	t.refused("not_owned", function()
		ada:press("Learn", "Bash")
	end)
	t.equal({ ada:knows("cleave"), ada:knows("bash"), ada:count("gold") }, { true, false, 45 })
end)

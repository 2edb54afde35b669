local t = require("@tessera/test")

local BY_REGISTRAR = { x = 248, y = 260 }
local HOUR, DAY = 3600, 24 * 3600
local TITLE = "Today's pelts"

--- 04:00, when the demo's daily quest resets, on the day after tomorrow.
local function a_reset()
	return (t.now() // DAY + 2) * DAY + 4 * HOUR
end

local function is_offered(player)
	player:interact("registrar")
	return table.find(player:expect_event("dialogue").options, TITLE) ~= nil
end

local function accept(player)
	player:interact("registrar")
	player:choose(TITLE)
	player:choose("I will do it.")
end

local function turn_in(player)
	player:interact("registrar")
	player:choose("(complete)")
	player:choose("Take the reward.")
end

t.test("a daily quest comes back at the reset hour, and not before", function()
	local ada = t.player("Ada", { at = BY_REGISTRAR, items = { wolf_pelt = 9 } })
	local reset = a_reset()
	t.set_clock(reset - 5 * HOUR)
	accept(ada)
	turn_in(ada)
	t.equal(ada.bag, { gold = 30, wolf_pelt = 6 })
	assert(not is_offered(ada))

	-- Neither midnight nor a log-in is a reset.
	ada:log_out()
	t.set_clock(reset - 60)
	ada:log_in()
	assert(not is_offered(ada))

	t.set_clock(reset)
	accept(ada)
	turn_in(ada)
	t.equal(ada.bag, { gold = 60, wolf_pelt = 3 })
end)

t.test("missed days do not add up, and a quest counts for the day on which it is turned in", function()
	local ada = t.player("Ada", { at = BY_REGISTRAR, items = { wolf_pelt = 9 } })
	accept(ada)
	t.set_clock(a_reset() + HOUR)
	turn_in(ada)
	assert(not is_offered(ada))
	t.equal(ada:count("gold"), 30)
end)

t.test("a reward that is asked for twice at once is given once", function()
	local ada = t.player("Ada", { at = BY_REGISTRAR, items = { wolf_pelt = 9 } })
	accept(ada)
	ada:interact("registrar")
	ada:choose("(complete)")
	local npc = ada:find("registrar")
	local results = t.together({ ada, ada }, function()
		ada:request("answer", { npc = npc, option = 1 })
	end)
	table.sort(results)
	t.equal(results, { "ok", "refused" })
	t.equal(ada.bag, { gold = 30, wolf_pelt = 6 })
end)

t.test("a quest that was done before it became daily is offered again", function()
	assert(is_offered(t.player("Ada", { at = BY_REGISTRAR, variables = { quest_pelts = "done" } })))
end)

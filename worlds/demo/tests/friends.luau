local t = require("@tessera/test")

local function add(player, name)
	player:open_panel("friends")
	player:fill("name", name)
	return player:press("Add")
end

local function ignore(player, name)
	player:open_panel("friends")
	player:press("Ignored")
	player:fill("name", name)
	return player:press("Ignore")
end

local function friends_of(player)
	return player:open_panel("friends").rows
end

local function check_refused(player, name, why)
	t.refused("refused", function()
		add(player, name)
	end)
	t.equal(player.panel.error, why)
end

t.test("the list shows who is online, and a notice tells who comes and goes", function()
	local ada, ben, cy = t.player("Ada"), t.player("Ben"), t.player("Cy")
	ben:log_out()
	t.equal(add(ada, "BEN").success, "Ben is your friend.")
	add(ada, "Cy")
	add(ada, "Cy")
	t.equal(friends_of(ada), { "Cy | Level 1 | Online | [Remove]", "Ben | Level 1 | Away | [Remove]" })

	ben:log_in()
	ada:expect_chat("Ben has come online.")
	cy:expect_no_chat("Ben has come online.")

	ada:log_out()
	ada:log_in()
	cy:log_out()
	ada:expect_chat("Cy has gone away.")
	t.equal(friends_of(ada), { "Ben | Level 1 | Online | [Remove]", "Cy | Level 1 | Away | [Remove]" })

	ada:press("Remove")
	ben:log_out()
	ada:expect_no_chat("Ben has gone away.")
	t.equal(friends_of(ada), { "Cy | Level 1 | Away | [Remove]" })
end)

t.test("one who is ignored is not heard, even after a log-in, until it is removed", function()
	local ada, ben = t.player("Ada"), t.player("Ben")
	add(ada, "Ben")
	ignore(ada, "ben")
	t.equal(friends_of(ada), {})
	ben:say("first", "world")
	ada:expect_no_chat("first")

	ada:log_out()
	ada:log_in()
	t.wait(1)
	ben:whisper(ada, "second")
	ada:expect_no_chat("second")

	ada:open_panel("friends")
	ada:press("Ignored")
	ada:press("Remove")
	ben:whisper(ada, "third")
	ada:expect_chat("third")
end)

t.test("only another character can be added", function()
	local ada = t.player("Ada")
	check_refused(ada, "Nobody", "Nobody has that name.")
	check_refused(ada, "ada", "That is your own name.")
	t.equal(t.records("contacts"), {})
end)

t.test("characters that no longer exist do not fill a list", function()
	local ada, ben, gone = t.player("Ada"), t.player("Ben"), {}
	for index = 1, 100 do
		gone[index] = tostring(1000000 + index)
	end
	t.put("contacts", { [ada.character] = { friends = gone, ignored = {} } }, ada.character)
	add(ada, "Ben")
	t.equal(t.record("contacts", ada.character).friends, { ben.character })
end)

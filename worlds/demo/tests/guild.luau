local t = require("@tessera/test")

local BY_REGISTRAR = { x = 248, y = 260 }

local function citizen(name, items)
	return t.player(name, { at = BY_REGISTRAR, items = items })
end

local function visit(player, tab)
	player:interact("registrar")
	player:choose("About guilds.")
	return if tab then player:press(tab) else player.panel
end

local function found(player, name, tag)
	visit(player)
	player:fill("name", name)
	player:fill("tag", tag)
	return player:press("Found a guild")
end

local function invite(host, name)
	host:open_panel("guild")
	host:fill("guest", name)
	return host:press("Invite")
end

local function accept(guest)
	guest:open_panel("guild")
	return guest:press("Accept")
end

--- Ada's guild, and its id, with these recruits.
local function owls(...)
	local ada = citizen("Ada", { gold = 150, rusty_sword = 1 })
	found(ada, "Night Owls", "OWL")
	for _, guest in { ... } do
		invite(ada, guest.name)
		accept(guest)
	end
	return ada, t.record("guild_members", ada.character).guild
end

--- Such as { "Ada Leader Online" }.
local function roster(player)
	player:open_panel("guild")
	local lines = {}
	for index, row in player:press("Members").rows do
		local cells = string.split(row, " | ")
		lines[index] = `{cells[1]} {cells[2]} {cells[4]}`
	end
	return lines
end

local function manage(player, name, button)
	roster(player)
	player:press("Manage", name)
	return button and player:press(button)
end

local function check_refused(why, act, player, ...)
	local arguments = { ... }
	t.refused("refused", function()
		act(player, table.unpack(arguments))
	end)
	t.equal(player.panel.error, why)
end

local function store_sword(ada)
	visit(ada, "Vault")
	ada:fill("stack", "rusty_sword")
	ada:press("Deposit item")
end

local function take_first(player)
	player:pick(1)
end

--- Stores members who are not in the world.
local function put_members(id, count, rank)
	local members = {}
	for index = 1, count do
		members[tostring(1000000 + index)] = { guild = id, rank = rank, since = t.now() + index, name = `Owl {index}` }
	end
	t.put("guild_members", members)
end

t.test("a guild is founded for a fee, under a name and a tag that no other has in any case", function()
	local ada, ben = citizen("Ada", { gold = 100 }), citizen("Ben", { gold = 99 })
	t.equal(found(ada, "Águias Негра", "AN").title, "Águias Негра [AN]")
	t.equal({ ada:count("gold"), ada.channels, ben:find("warrior"):get("guild") }, { 0, { "guild" }, "AN" })

	check_refused("Another guild has that name.", found, ben, "áGUIAS нЕГРА", "XY")
	check_refused("Another guild has that tag.", found, ben, "Others", "an")
	for _, name in { "a/b", "<b>Owls", "two  spaces" } do
		check_refused("A name or a tag may have only letters, digits and single spaces.", found, ben, name, "XY")
	end
	t.refused("not_owned", function()
		found(ben, "Others", "XY")
	end)
	t.equal({ ben:count("gold"), t.records("guild_names", "name/others") }, { 99, {} })
end)

t.test("of two who found one name at once, one pays and gets it", function()
	local founders = { citizen("Ada", { gold = 100 }), citizen("Ben", { gold = 100 }) }
	for _, founder in founders do
		visit(founder)
	end
	t.together(founders, function(founder, index)
		founder:fill("name", if index == 1 then "Owls" else "OWLS")
		founder:fill("tag", `O{index}`)
		founder:press("Found a guild")
	end)
	t.equal(founders[1]:count("gold") + founders[2]:count("gold"), 100)
	t.equal(#t.page("guilds").records, 1)
end)

t.test("one who is invited while away joins, chats, gets the message of the day, and leaves", function()
	local ada, ben, cy = owls(), citizen("Ben"), citizen("Cy")
	ben:log_out()
	invite(ada, "ben")
	check_refused("Ben is invited already.", invite, ada, "Ben")
	check_refused("Nobody has that name.", invite, ada, "Nobody")
	ben:log_in()
	ben:expect_chat("Ada invites you to the guild Night Owls.")
	accept(ben)
	check_refused("Ben is in a guild already.", invite, ada, "Ben")

	ben:say_in("guild", "Hoot")
	ada:expect_chat("Hoot")
	cy:expect_no_chat("Hoot")

	ada:fill("message", "Raid at nine")
	ada:press("Set the message")
	ben:expect_chat("Night Owls: Raid at nine")
	ben:log_out()
	t.equal(roster(ada), { "Ada Leader Online", "Ben Recruit Away" })
	ben:log_in()
	ben:expect_chat("Night Owls: Raid at nine")

	ben:open_panel("guild")
	ben:press("Leave")
	t.equal({ ben.channels, ben:get("guild") or "none", ben.panel.rows }, { {}, "none", {} })
end)

t.test("an invitation can be declined, and one who is ignored cannot invite", function()
	local ada, ben = owls(), citizen("Ben")
	invite(ada, "Ben")
	ben:open_panel("guild")
	ben:press("Decline")
	ben:open_panel("friends")
	ben:press("Ignored")
	ben:fill("name", "Ada")
	ben:press("Ignore")
	check_refused("Ben is ignoring you.", invite, ada, "Ben")
	t.equal(t.records("guild_invitations"), {})
end)

t.test("a rank acts only on those below it, and the leadership can be passed on", function()
	local ben, cy = citizen("Ben"), citizen("Cy")
	local ada = owls(ben, cy)
	manage(ada, "Ben", "Make Officer")
	ben:expect_chat("Your rank in Night Owls is now Officer.")
	manage(ben, "Cy")
	t.equal(#ben.panel.body[1].buttons, 2)

	-- Ben's buttons are from before Cy was his equal.
	manage(ada, "Cy", "Make Officer")
	check_refused("That is not a member of a lower rank.", ben.press, ben, "Kick")

	manage(ada, "Cy", "Make Leader")
	t.equal(roster(ben), { "Cy Leader Online", "Ada Officer Online", "Ben Officer Online" })
end)

t.test("one who is kicked, online or away, loses the chat and the tag", function()
	local ben, cy = citizen("Ben"), citizen("Cy")
	local ada = owls(ben, cy)
	cy:log_out()
	manage(ada, "Ben", "Kick")
	manage(ada, "Cy", "Kick")
	cy:log_in()
	ada:say_in("guild", "Secret")
	ben:expect_chat("Ada has removed you from Night Owls.")
	cy:expect_chat("You are no longer in a guild.")
	for _, player in { ben, cy } do
		player:expect_no_chat("Secret")
		t.equal({ player.channels, player:get("guild") or "none" }, { {}, "none" })
	end
end)

t.test("the vault goes by the rank that is stored, whatever the panel shows", function()
	local ben = citizen("Ben", { gold = 5 })
	local ada, id = owls(ben)
	store_sword(ada)
	visit(ben, "Vault")
	ben:fill("gold", 5)
	ben:press("Deposit gold")
	ben:expect_panel("(Withdraw gold)")

	manage(ada, "Ben", "Make Member")
	visit(ben, "Vault")
	ben:fill("gold", 2)
	ben:press("Withdraw gold")

	-- As if the news of a kick were still on its way.
	t.put("guild_members", { [ben.character] = { guild = "another", rank = 3, since = 0, name = "Ben" } })
	check_refused("You may not do that.", take_first, ben)
	t.equal({ ben.bag, t.container(`guild/{id}`).gold }, { { gold = 2 }, 3 })
end)

t.test("of fifty who withdraw one stack at once, one gets it", function()
	local ada, id = owls()
	store_sword(ada)
	local crowd = {}
	for index = 1, 50 do
		local member = citizen(`Owl{index}`)
		t.put("guild_members", { [member.character] = { guild = id, rank = 3, since = index, name = member.name } })
		visit(member, "Vault")
		-- To a cell of its own, still near enough, which makes room for the next.
		member:walk_to({ x = 242 + index % 13, y = 266 - index // 13 })
		crowd[index] = member
	end
	local results, winners, swords = t.together(crowd, take_first), 0, 0
	for index, member in crowd do
		winners += if results[index] == "ok" then 1 else 0
		swords += member:count("rusty_sword")
	end
	t.equal({ winners, swords, t.container(`guild/{id}`).items }, { 1, 1, {} })
end)

t.test("a guild is disbanded only with an empty vault, and its name is then free", function()
	local ben, cy = citizen("Ben", { gold = 100 }), citizen("Cy")
	local ada, id = owls(ben, cy)
	cy:log_out()
	store_sword(ada)
	t.refused("not_empty", function()
		visit(ada)
		ada:press("Disband")
	end)
	visit(ada, "Vault")
	take_first(ada)
	visit(ada)
	ada:press("Disband")
	ben:expect_chat("Your guild has been disbanded.")
	t.equal({ ada.channels, ben.channels, t.container(`guild/{id}`) or "gone" }, { {}, {}, "gone" })

	found(ben, "Night Owls", "OWL")
	cy:log_in()
	t.equal({ roster(ben), cy:get("guild") or "none" }, { { "Ben Leader Online" }, "none" })
end)

t.test("a guild of 500 is paged and is full, but members who were deleted leave room", function()
	local ben, cy, dee = citizen("Ben"), citizen("Cy"), citizen("Dee")
	local ada, id = owls(dee)
	invite(ada, "Ben")
	invite(ada, "Cy")
	put_members(id, 498, 3)
	t.put("guild_sizes", { [id] = { count = 500 } })
	dee:delete()
	accept(ben)
	check_refused("That guild is full: it may have 500 members.", accept, cy)

	t.equal(#roster(ada), 20)
	assert(string.find(ada:press("Next").rows[1], "^Owl 20 | Member"))
end)

t.test("of two who take the last place at once, one joins", function()
	local guests = { citizen("Ben"), citizen("Cy") }
	local ada, id = owls()
	t.put("guild_sizes", { [id] = { count = 499 } })
	put_members(id, 498, 3)
	for _, guest in guests do
		invite(ada, guest.name)
		guest:open_panel("guild")
	end
	t.together(guests, function(guest)
		guest:press("Accept")
	end)
	t.equal({ #guests[1].channels + #guests[2].channels, t.record("guild_sizes", id).count }, { 1, 500 })
end)

t.test("when the leader is gone the next in the roster leads, and an empty guild frees its name", function()
	local ben, cy, dee = citizen("Ben"), citizen("Cy"), citizen("Dee", { gold = 100 })
	local ada = owls(ben, cy)
	invite(ada, "Dee")
	ada:delete()
	t.equal(roster(cy), { "Ben Leader Online", "Cy Recruit Online" })
	manage(ben, "Cy", "Make Officer")
	t.equal(roster(cy), { "Ben Leader Online", "Cy Officer Online" })

	ben:delete()
	cy:delete()
	t.equal(dee:open_panel("guild").rows, {})
	t.equal(found(dee, "Night Owls", "OWL").success, "Your guild is founded.")
end)

t.test("changes to a member who is away leave no messages waiting", function()
	local ben = citizen("Ben")
	local ada = owls(ben)
	ben:log_out()
	manage(ada, "Ben", "Make Officer")
	ben:log_in()
	ben:expect_no_chat("Your rank")
	ben:open_panel("guild")
	ben:expect_panel("Your rank: Officer")
end)

t.test("one who is kicked while logging in loses the chat", function()
	local ben = citizen("Ben")
	local ada, id = owls(ben)
	local member = t.record("guild_members", ben.character)
	for ticks = 0, 5 do
		t.put("guild_members", { [ben.character] = member }, ben.character)
		t.put("guild_sizes", { [id] = { count = 2 } })
		ben:log_out()
		manage(ada, "Ben")
		t.together({ ada, ben }, function(player)
			if player == ada then
				t.wait(ticks * 0.05)
				ada:press("Kick")
			else
				ben:log_in()
			end
		end)
		t.equal(ben.channels, {})
	end
end)

t.test("a muted player cannot found a guild, invite or set the message, but can remove it", function()
	local ada, ben = owls(), citizen("Ben", { gold = 100 })
	ada:mute()
	ben:mute()
	check_refused("You are muted.", found, ben, "Others", "XY")
	check_refused("You are muted.", invite, ada, "Ben")
	ada:fill("message", "Buy gold")
	check_refused("You are muted.", ada.press, ada, "Set the message")
	ada:fill("message", "")
	ada:press("Set the message")
	ada:unmute()
	invite(ada, "Ben")
end)

t.test("the message of the day can be set once a minute", function()
	local ada = owls()
	local function announce(message)
		ada:fill("message", message)
		ada:press("Set the message")
	end
	announce("First")
	t.refused("refused", function()
		announce("Second")
	end)
	ada:expect_no_chat("Second")
	t.skip(60)
	announce("Third")
	ada:expect_chat("Night Owls: Third")
end)

t.test("an invitation ends after a week, or with its inviter's right", function()
	local ben, cy = citizen("Ben"), citizen("Cy")
	local ada = owls(ben)
	local function check_ended_by(act)
		manage(ada, "Ben", "Make Officer")
		invite(ben, "Cy")
		cy:open_panel("guild")
		act()
		check_refused("That invitation no longer holds.", cy.press, cy, "Accept")
	end
	check_ended_by(function()
		t.skip(7 * 24 * 3600)
	end)
	manage(ada, "Ben", "Make Member")
	check_ended_by(function()
		manage(ada, "Ben", "Make Member")
	end)
	cy:press("Decline")
	check_ended_by(function()
		manage(ada, "Ben", "Kick")
	end)
	invite(ada, "Cy")
	accept(cy)
	t.equal(t.records("guild_invitations"), {})
end)

t.test("a guest has at most ten invitations, and none of a guild that is gone", function()
	local ada, ben = citizen("Ada", { gold = 300 }), citizen("Ben")
	for index = 1, 2 do
		found(ada, `Owls {index}`, "OWL")
		invite(ada, "Ben")
		ada:press("Disband")
	end
	t.equal({ #t.record("guild_invitations", ben.character), ben:open_panel("guild").rows }, { 1, {} })

	local invitations = {}
	for index = 1, 10 do
		local id = tostring(1000000 + index)
		t.put("guilds", { [id] = { name = `Guild {index}`, tag = "G" } })
		t.put("guild_members", { [id] = { guild = id, rank = 1, since = 0, name = "Leader" } })
		invitations[index] = { guild = id, inviter = id, expires = t.now() + 3600 }
	end
	t.put("guild_invitations", { [ben.character] = invitations })
	found(ada, "Owls", "OWL")
	check_refused("Ben has 10 invitations, which is the limit.", invite, ada, "Ben")
end)

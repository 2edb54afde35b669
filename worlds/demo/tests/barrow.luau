local t = require("@tessera/test")

local BY_STAIRS = { x = 234, y = 248 }
local STAIRS = { x = 234, y = 246 }

local function adventurer(name, variables)
	local items = { hunting_bow = 1, chain_mail = 1 }
	local player = t.player(name, { at = BY_STAIRS, items = items, experience = 1250, variables = variables })
	player:equip("hunting_bow")
	player:equip("chain_mail")
	return player
end

local function go_down(player)
	player:walk_to(STAIRS)
	t.wait_until(function()
		return player.space == "barrow"
	end)
end

local function open_vault(player)
	player:walk_to(player:find("barrow_guard"))
	while #player:near("barrow_guard") > 0 do
		player:fight("barrow_guard")
	end
	player:fight("barrow_keeper")
	t.wait_until(function()
		return player:is_door_open("vault")
	end)
end

local function enrage(player)
	player:walk_to({ x = 14, y = 13 })
	local lord = player:find("barrow_lord")
	t.equal(lord:get("phase"), 1)
	player:fight(lord, {
		done = function()
			return lord:get("phase") == 2
		end,
	})
	assert(lord.is_alive and lord.health <= lord.health_max / 2)
	assert(lord:has_buff("enraged"))
	return lord
end

local function heralds_news(player)
	player:interact("herald")
	return player:expect_event("dialogue").text
end

t.test("a party shares a barrow, whose vault opens when its keeper dies, and for nobody else", function()
	local ada, ben, stranger = adventurer("Ada"), adventurer("Ben"), adventurer("Cy")
	ada:invite(ben)
	ben:accept(ada)
	for _, player in { ada, ben, stranger } do
		go_down(player)
	end
	t.equal(ada.instance, ben.instance)
	assert(stranger.instance ~= ada.instance)

	stranger:walk_to({ x = 14, y = 17 })
	stranger:expect_chat("The vault has no handle.")
	t.refused("not_usable", function()
		stranger:use_door("vault", true)
	end)

	open_vault(ada)
	ada:expect_chat("The vault grinds open.")
	assert(ben:is_door_open("vault") and not stranger:is_door_open("vault"))
end)

t.test("the lord is enraged at half health, and the herald names the first to slay him", function()
	local listener = t.player("Cy", { at = { x = 253, y = 260 } })
	assert(string.find(heralds_news(listener), "Nobody has slain"))

	local on_quest = { quest_rats = "done", quest_barrow = {} }
	local ada, ben = adventurer("Ada", on_quest), adventurer("Ben", on_quest)
	ada:invite(ben)
	ben:accept(ada)
	go_down(ada)
	go_down(ben)
	open_vault(ada)
	ben:walk_to({ x = 14, y = 18 })
	local lord = enrage(ada)
	ada:expect_chat("Enough!")

	-- Only the second phase's burst reaches one who stands aside.
	ben:walk_to(lord)
	t.wait_until(function()
		return ben.health < ben.health_max
	end)
	ada:fight(lord)
	t.wait(2)

	-- Both had a share in the kill, and both tried for the roll.
	local first, second = ada, ben
	if ben:get("title") then
		first, second = ben, ada
	end
	t.equal({ first:get("title"), first:count("gold") }, { "Barrowbane", 100 })
	t.equal({ second:get("title") or "none", second:count("gold") }, { "none", 0 })
	t.equal(heralds_news(listener), `Hear ye! {first.name} was the first to slay the Barrow Lord.`)

	second:walk_to({ x = 14, y = 41 })
	second:walk_to({ x = 250, y = 260 })
	second:interact("herald")
	second:choose("What lies below (complete)")
	second:choose("Take the reward.")
	t.equal(second:count("gold"), 150)
end)

t.test("the lord calms down once his foes have fled", function()
	local ada = adventurer("Ada")
	go_down(ada)
	open_vault(ada)
	local lord = enrage(ada)
	ada:walk_to({ x = 14, y = 38 })
	t.wait(10)
	ada:walk_to({ x = 14, y = 17 })
	lord = ada:find("barrow_lord")
	t.equal({ lord:get("phase"), lord.health, lord:has_buff("enraged") }, { 1, lord.health_max, false })
end)

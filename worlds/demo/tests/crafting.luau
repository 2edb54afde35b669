local t = require("@tessera/test")
local market = require("./lib/market")

local BY_SMITH = { x = 263, y = 260 }
local AFFIXES = { Keen = { attack = 1 }, Savage = { attack = 3 }, Bear = { health = 15 }, Owl = { mana = 15 } }

local function customer(option, items, stacks)
	local ada = t.player("Ada", { at = BY_SMITH, items = items, stacks = stacks })
	ada:interact("smith")
	ada:choose(option)
	return ada
end

local function check_refused(reason, why, player, button, row)
	local before, gold = player:items(), player:count("gold")
	t.refused(reason, function()
		player:press(button, row)
	end)
	t.equal({ player.panel.error, player:items(), player:count("gold") }, { why, before, gold })
end

--- Whether it has an affix. Its bonus must be that of the words in its name.
local function has_affix(stack)
	local bonus = {}
	for word in string.gmatch(stack.data and stack.data.name or "", "%a+") do
		for stat, amount in AFFIXES[word] or {} do
			bonus[stat] = amount
		end
	end
	t.equal(stack.bonus, bonus)
	return next(bonus) ~= nil
end

local function swords(count, plus, attack)
	return { { item = "rusty_sword", count = count, data = { plus = plus }, bonus = { attack = attack } } }
end

t.test("a recipe turns materials into items, whole or not at all", function()
	local ada = customer("What can you make?", { old_bone = 4, health_potion = 4 })
	t.equal(ada:press("Craft", "stoneskin_potion").success, "You have made: 2 Stoneskin potion.")
	t.equal(ada.bag, { old_bone = 1, health_potion = 2, stoneskin_potion = 2 })
	check_refused("refused", "You need 3 Old bone.", ada, "Craft", "stoneskin_potion")
end)

t.test("crafted weapons get random affixes", function()
	local ada, affixed = customer("What can you make?", { old_bone = 40, wolf_pelt = 20, gold = 400 }), 0
	for count = 1, 20 do
		local success, bow = ada:press("Craft", "hunting_bow").success, ada:items("hunting_bow")[count]
		t.equal(success, `You have made: {bow.data and bow.data.name or "Hunting bow"}.`)
		affixed += if has_affix(bow) then 1 else 0
	end
	assert(affixed > 0 and affixed < 20)
end)

t.test("with a full bag nothing is crafted, and the roll is not told", function()
	local ada = customer("What can you make?", { old_bone = 3, wolf_pelt = 2, gold = 20, leather_vest = 22 })
	check_refused("inventory_full", "Your bag is full.", ada, "Craft", "hunting_bow")
end)

t.test("refining keeps the item, its affixes and its binding, and works while it is worn", function()
	local keen = { item = "rusty_sword", data = { name = "Keen Rusty sword" }, bonus = { attack = 1 }, bound = true }
	local ada = customer("Refine an item.", { gold = 25 }, { keen })
	ada:equip("rusty_sword")
	local sword, attack = ada:items()[1], ada.attack
	t.equal(ada:press("Refine").success, "Keen Rusty sword is now +1.")
	sword.data.plus, sword.bonus.attack = 1, 2
	t.equal({ ada:items(), ada.attack, ada:count("gold") }, { { sword }, attack + 1, 15 })
	check_refused("refused", "You need 20 Gold.", ada, "Refine")
end)

t.test("a failure is paid for and lowers the item, even with a full bag", function()
	local ada = customer("Refine an item.", { gold = 640, old_bone = 17, leather_vest = 7 }, swords(16, 2, 2))
	local lowered = 0
	for row = 1, 16 do
		local shown, sword = ada:press("Refine to +3"), ada:items("rusty_sword")[row]
		t.equal({ sword.data.plus, sword.bonus.attack }, if shown.success then { 3, 4 } else { 1, 1 })
		lowered += if shown.success then 0 else 1
	end
	assert(lowered > 0 and lowered < 16)
	t.equal({ ada:count("gold"), ada:count("old_bone") }, { 0, 1 })
end)

t.test("an item that might break is not refined while worn, and one at the top is not offered", function()
	local ada = customer("Refine an item.", { gold = 1600, old_bone = 40 }, swords(20, 3, 4))
	ada:equip("rusty_sword")
	check_refused("refused", "Take it off first.", ada, "Refine")
	ada:unequip("rusty_sword")
	local raised = 0
	for _ = 1, 20 do
		raised += if ada:press("Refine").success then 1 else 0
	end
	assert(raised > 0 and raised < 20)
	t.equal({ ada.bag, ada.panel.rows }, { { rusty_sword = raised }, {} })
end)

t.test("an item that was dropped after the panel was shown costs nothing", function()
	local ada = customer("Refine an item.", { gold = 10, rusty_sword = 1 })
	ada:drop("rusty_sword")
	check_refused("refused", "That item has changed, or is gone.", ada, "Refine")
end)

t.test("a double click refines once", function()
	local ada = customer("Refine an item.", { gold = 100, rusty_sword = 1 })
	t.together({ ada, ada }, function()
		ada:press("Refine")
	end)
	t.equal({ ada:items()[1].data, ada:count("gold") }, { { plus = 1 }, 90 })
end)

t.test("a shop takes a refined sword only if the player picks that very one", function()
	local ada = t.player("Ada", { at = { x = 258, y = 251 }, items = { rusty_sword = 1 }, stacks = swords(1, 2, 2) })
	ada:interact("merchant")
	ada:choose("Show me your wares.")
	local function sell(item, stack)
		ada:request("sell", { npc = ada:find("merchant"), item = item, count = 1, stack = stack })
	end
	sell("rusty_sword")
	local refined = ada:items()[1]
	t.equal(refined.data, { plus = 2 })
	for _, wrong in { { "rusty_sword" }, { "leather_vest", refined.id }, { "rusty_sword", "no id" } } do
		t.refused("refused", function()
			sell(wrong[1], wrong[2])
		end)
	end
	sell("rusty_sword", refined.id)
	t.equal(ada.bag, { gold = 20 })
end)

t.test("a bag of items with the most data comes in pages", function()
	local ada = customer("Refine an item.", { gold = 10 }, market.heavy("rusty_sword", 24))
	t.equal({ #ada.panel.rows, #ada:press("Next").rows }, { 16, 8 })
	ada:press("Refine")
	t.equal(ada:items()[17].data.plus, 1)
end)

local t = require("@tessera/test")
local market = require("./lib/market")

local function customer(name, items, stacks)
	local player = market.player(name, items, stacks)
	market.visit(player, "banker")
	return player
end

local function deposit(player, item, count)
	player:fill("stack", item, count)
	player:press("Deposit item")
end

local function bank_of(player)
	return t.container(`bank/{player.character}`)
end

t.test("gold and part of a stack go in, outlast a log-out, and come out", function()
	local ada = customer("Ada", { gold = 50, rat_tail = 10 })
	deposit(ada, "rat_tail", 4)
	ada:fill("gold", 30)
	ada:press("Deposit gold")
	t.equal(ada.bag, { gold = 20, rat_tail = 6 })
	t.equal(bank_of(ada).owner, ada.character)

	ada:log_out()
	ada:log_in()
	market.visit(ada, "banker")
	ada:pick("rat_tail")
	ada:fill("gold", 25)
	ada:press("Withdraw gold")
	t.equal(ada.bag, { gold = 45, rat_tail = 10 })
	t.equal({ bank_of(ada).gold, bank_of(ada).items }, { 5, {} })
end)

t.test("an item keeps its id, its data and its binding", function()
	local ada = customer("Ada", nil, { market.SWORD, market.BOUND })
	local before = ada:items()
	deposit(ada, "kings_blade")
	deposit(ada, "iron_crown")
	t.equal(ada:items(), {})
	t.equal(bank_of(ada).items, before)
	ada:pick("kings_blade")
	ada:pick("iron_crown")
	t.equal(ada:items(), before)
end)

t.test("nobody moves more gold than there is, or another's", function()
	local ada, bo = customer("Ada", { gold = 10 }), customer("Bo")
	ada:fill("gold", 11)
	market.check_refused(ada, "not_owned", "not enough gold", "Deposit gold")
	ada:fill("gold", -1)
	market.check_refused(ada, "refused", "a whole number from 1", "Withdraw gold")
	ada:fill("gold", 10)
	ada:press("Deposit gold")
	bo:fill("gold", 1)
	market.check_refused(bo, "not_owned", "not enough gold", "Withdraw gold")
	t.equal(bank_of(ada).gold, 10)
end)

t.test("a full bank takes nothing more, and a full bag gets nothing back", function()
	local ada = customer("Ada", { rusty_sword = 24 })
	for _ = 1, 24 do
		deposit(ada, "rusty_sword")
	end
	t.call("deliver", { to = "Ada", item = "leather_vest", count = 24 })
	market.collect(ada, "Your purchase")
	market.visit(ada, "banker")
	t.refused("inventory_full", function()
		ada:pick("rusty_sword")
	end)
	for _ = 1, 8 do
		deposit(ada, "leather_vest")
	end
	ada:fill("stack", "leather_vest")
	market.check_refused(ada, "container_full", "no room", "Deposit item")
	t.equal(#bank_of(ada).items, 32)
end)

t.test("the bank works only near the banker", function()
	local ada = customer("Ada", { gold = 10 })
	ada:fill("gold", 10)
	ada:walk_to({ x = 263, y = 264 })
	t.refused("refused", function()
		ada:press("Deposit gold")
	end)
	t.equal(ada.bag, { gold = 10 })
end)

t.test("a bank of items with the most data comes in pages", function()
	local ada = customer("Ada", nil, market.heavy("rusty_sword", 24))
	local bo = market.player("Bo", nil, market.heavy("hunting_bow", 8))
	for _ = 1, 24 do
		deposit(ada, "rusty_sword")
	end
	ada:trade(bo, {}, bo:items())
	market.visit(ada, "banker")
	for _ = 1, 8 do
		deposit(ada, "hunting_bow")
	end
	ada:expect_panel("32 of 32 slots")
	t.equal(#ada:press("Next").body[1].slots, 16)
	for _ = 1, 16 do
		ada:pick(1)
	end
	t.equal({ ada:items()[1].data.n, ada.panel.body[1].slots[1].data.n }, { 17, 1 })
end)

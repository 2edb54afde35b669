local t = require("@tessera/test")
local market = require("./lib/market")

local RETURN_SECONDS = 30 * market.DAY

local function draft(player, inputs)
	market.visit(player, "postmaster")
	player:press("Write")
	player:fill("subject", "Hello")
	market.fill(player, inputs)
end

local function send(player, inputs)
	draft(player, inputs)
	player:press("Send")
end

--- Records of `count` letters without parcels, the last one newest.
local function put_letters(to, from, count)
	local letters = {}
	for index = 1, count do
		letters[`{to.character}/{from}/{index}`] = {
			to = to.character,
			sender = "Somebody",
			subject = `Number {index}.`,
			sent = index,
			is_unread = false,
			has_parcel = false,
		}
	end
	t.put("letters", letters, to.character)
end

t.test("a letter brings its text, its gold and the very items", function()
	local ada, bo = market.player("Ada", { gold = 20, ham = 5 }, { market.SWORD }), market.player("Bo")
	local sword = ada:items("kings_blade")
	draft(ada, { to = "bo", text = "For the barrow.", gold = 12, item_1 = "kings_blade" })
	ada:fill("item_2", "ham", 2)
	t.equal(ada:press("Send").success, "Your letter to Bo is sent.")
	t.equal(ada.bag, { gold = 7, ham = 3 })
	bo:expect_chat("You have a new letter. From: Ada")
	local key = market.only("letters")
	t.equal(t.record("parcels", key).from, ada.character)

	market.visit(bo, "postmaster")
	bo:press("Read", "Hello")
	bo:expect_panel("For the barrow.")
	bo:expect_panel("(Delete)")
	bo:press("Take all")
	t.equal(bo.bag, { gold = 12, ham = 2, kings_blade = 1 })
	t.equal(bo:items("kings_blade"), sword)
	t.equal({ t.container(`mail/{key}`), t.record("parcels", key) }, {})
	bo:press("Delete")
	bo:expect_panel("You have no letters.")
	t.equal(t.records("letters"), {})
end)

t.test("one who was away is told at each log-in, until the letter is read", function()
	local ada, bo = market.player("Ada", { gold = 1 }), market.player("Bo")
	bo:log_out()
	send(ada, { to = "Bo" })
	bo:log_in()
	bo:expect_chat("You have unread mail.")
	market.visit(bo, "postmaster")
	bo:press("Read")
	bo:log_out()
	bo:log_in()
	bo:expect_no_chat("unread mail")
end)

t.test("a letter that cannot be sent costs nothing", function()
	local ada = market.player("Ada", { gold = 10, ham = 2 }, { market.BOUND })
	market.player("Bo")
	local function check(reason, words, inputs)
		draft(ada, inputs)
		market.check_refused(ada, reason, words, "Send")
		ada:close_panel()
	end
	check("refused", "Nobody is called Zed.", { to = "Zed", gold = 5 })
	check("refused", "yourself", { to = "Ada" })
	check("refused", "pick an item", { to = "Bo", item_1 = "iron_crown" })
	check("refused", "same item twice", { to = "Bo", item_1 = "ham", item_2 = "ham" })
	check("refused", "the limit is 500", { to = "Bo", text = string.rep("a", 501) })
	check("not_owned", "not enough gold", { to = "Bo", gold = 10, item_1 = "ham" })
	t.equal(t.records("letters"), {})
end)

t.test("one who is ignored cannot write", function()
	local ada, bo = market.player("Ada", { gold = 1 }), market.player("Bo")
	t.put("contacts", { [bo.character] = { friends = {}, ignored = { ada.character } } }, bo.character)
	draft(ada, { to = "Bo" })
	market.check_refused(ada, "refused", "Bo takes no letters from you.", "Send")
end)

t.test("one sender cannot fill a mailbox, or keep others from it", function()
	local ada, bo, cy = market.player("Ada", { gold = 5 }), market.player("Bo"), market.player("Cy", { gold = 5 })
	put_letters(bo, ada.character, 19)
	send(ada, { to = "Bo" })
	draft(ada, { to = "Bo" })
	market.check_refused(ada, "refused", "Bo has 20 letters from you", "Send")
	send(cy, { to = "Bo" })
	t.equal(market.count(t.records("letters")), 21)
end)

t.test("all who write to one player at once succeed", function()
	local bo, writers = market.player("Bo"), {}
	for index = 1, 4 do
		writers[index] = market.player(`Writer{index}`, { gold = 3 })
		draft(writers[index], { to = "Bo", gold = 2 })
	end
	local results = t.together(writers, function(writer)
		writer:press("Send")
	end)
	t.equal(results, { "ok", "ok", "ok", "ok" })
	t.equal(#market.visit(bo, "postmaster").rows, 4)
end)

t.test("a mailbox of 1,000 letters comes in pages, the newest first", function()
	local bo = market.player("Bo")
	put_letters(bo, "world", 1000)
	local function check_page(panel, newest)
		t.equal(#panel.rows, 10)
		for index, row in panel.rows do
			t.equal(string.match(row, "Number (%d+)"), tostring(newest + 1 - index))
		end
	end
	check_page(market.visit(bo, "postmaster"), 1000)
	check_page(bo:press("Next"), 990)
	bo:press("Read", "Number 985.")
	check_page(bo:press("Back"), 990)
end)

t.test("a parcel that does not fit in the bag can be taken a stack at a time", function()
	local bo = market.player("Bo", { rusty_sword = 23 })
	t.call("deliver", { to = "Bo", item = "chain_mail", count = 2 })
	market.visit(bo, "postmaster")
	bo:press("Read")
	market.check_refused(bo, "inventory_full", "Your bag is full.", "Take all")
	bo:pick("chain_mail")
	bo:drop("rusty_sword")
	bo:pick("chain_mail")
	t.equal(bo.bag, { rusty_sword = 22, chain_mail = 2 })
	bo:expect_panel("[Delete]")
end)

t.test("an unclaimed parcel goes back after 30 days, and then waits for ever", function()
	local ada, bo = market.player("Ada", { gold = 10 }, { market.SWORD }), market.player("Bo")
	local sword = ada:items()
	send(ada, { to = "Bo", gold = 9, item_1 = "kings_blade" })
	t.skip(RETURN_SECONDS - 60)
	local key = market.only("letters", `{bo.character}/`)
	t.skip(120)
	t.equal({ t.record("letters", key), t.container(`mail/{key}`) }, {})
	ada:expect_chat("From: The post office")

	t.skip(2 * RETURN_SECONDS)
	market.collect(ada, "Returned: Hello")
	t.equal(ada:items(), sword)
	t.equal(ada:count("gold"), 9)
end)

t.test("a letter whose parcel was taken stays", function()
	local ada, bo = market.player("Ada", { gold = 10 }), market.player("Bo")
	send(ada, { to = "Bo", gold = 9 })
	market.collect(bo, "Hello")
	t.skip(RETURN_SECONDS + 60)
	local _, letter = market.only("letters")
	t.equal(letter.to, bo.character)
end)

t.test("the recipient keeps a parcel whose sender is deleted", function()
	local ada, bo = market.player("Ada", { gold = 10 }), market.player("Bo")
	send(ada, { to = "Bo", gold = 9 })
	ada:delete()
	t.skip(RETURN_SECONDS + 60)
	local key, letter = market.only("letters")
	t.equal({ t.container(`mail/{key}`).owner, letter.returns }, { bo.character })
	market.collect(bo, "Yours to keep: Hello")
	t.equal(bo.bag, { gold = 9 })
end)

t.test("a parcel goes back though its recipient is deleted", function()
	local ada, bo = market.player("Ada", { gold = 10 }, { market.SWORD }), market.player("Bo")
	local sword = ada:items()
	send(ada, { to = "Bo", gold = 9, item_1 = "kings_blade" })
	bo:delete()
	t.equal(t.records("letters"), {})
	t.skip(RETURN_SECONDS + 60)
	market.collect(ada, "Returned: a parcel")
	t.equal({ ada:items(), ada:count("gold"), t.records("parcels") }, { sword, 9, {} })
end)

t.test("a parcel is destroyed if both its sender and its recipient are deleted", function()
	local ada, bo = market.player("Ada", { gold = 10 }, { market.SWORD }), market.player("Bo")
	send(ada, { to = "Bo", gold = 9, item_1 = "kings_blade" })
	local key = market.only("parcels")
	ada:delete()
	bo:delete()
	t.skip(RETURN_SECONDS + 60)
	t.equal({ t.record("parcels", key), t.container(`mail/{key}`) }, {})
end)

t.test("a muted player cannot write until the mute ends", function()
	local ada = market.player("Ada", { gold = 1 })
	market.player("Bo")
	ada:mute()
	draft(ada, { to = "Bo" })
	market.check_refused(ada, "refused", "You are muted.", "Send")
	ada:unmute()
	t.equal(ada:press("Send").success, "Your letter to Bo is sent.")
end)

t.test("a large parcel comes in pages", function()
	local bo = market.player("Bo")
	t.call("deliver", { to = "Bo", item = "chain_mail", count = 20 })
	market.visit(bo, "postmaster")
	t.equal(#bo:press("Read").body[2].slots, 16)
	t.equal(#bo:press("Next").body[2].slots, 4)
	bo:pick(4)
	t.equal({ bo.bag, #bo:press("Back").rows }, { { chain_mail = 1 }, 1 })
end)

t.test("the web shop delivers each order once, even to a player who is away", function()
	local bo = market.player("Bo")
	bo:log_out()
	local order = { to = "Bo", item = "might_elixir", count = 3 }
	local answer = t.call("deliver", order, "order-1")
	t.equal(t.call("deliver", order, "order-1"), answer)
	t.equal({ t.call("deliver", { to = "Zed", item = "ham", count = 1 }) }, { nil, `nobody is called "Zed"` })
	t.equal({ t.call("deliver", { to = "Bo", item = "pie", count = 1 }) }, { nil, `there is no item "pie"` })
	t.equal(market.only("letters"), answer.letter)

	bo:log_in()
	market.collect(bo, "Your purchase")
	t.equal(bo.bag, { might_elixir = 3 })
end)

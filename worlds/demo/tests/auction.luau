local t = require("@tessera/test")
local market = require("./lib/market")

local FEE = 2
local DURATION = 12 * 3600

local function draft(player, inputs)
	market.visit(player, "auctioneer")
	player:press("Sell")
	player:fill("hours", "12")
	market.fill(player, inputs)
end

local function list(player, inputs)
	draft(player, inputs)
	player:press("List it")
end

--- Ada has listed her sword from 10 gold, with a buy-out of 100. Also gives what her bag held.
local function seller()
	local ada = market.player("Ada", { gold = FEE }, { market.SWORD })
	local sword = ada:items()
	list(ada, { stack = "kings_blade", price = 10, buyout = 100 })
	return ada, sword
end

local function buyer(name, items)
	local player = market.player(name, items or { gold = 100 })
	market.visit(player, "auctioneer")
	return player
end

local function bid(player, gold)
	player:fill("bid", gold)
	player:press("Bid", "kings_blade")
end

--- Changes fields of the one lot, as support could.
local function edit_lot(fields)
	local key, lot = market.only("lots")
	for name, value in fields do
		lot[name] = value
	end
	t.put("lots", { [key] = lot })
	return key
end

local function check_ended(key)
	t.equal({ t.record("lots", key), t.container(`lot/{key}`) }, {})
end

t.test("a buy-out gives the very item, pays the seller and refunds the bidder", function()
	local ada, sword = seller()
	t.equal(ada.bag, {})
	local key = market.only("lots")
	t.equal(t.container(`lot/{key}`), { name = `lot/{key}`, size = 1, gold = 0, items = sword })
	local bo, cy = buyer("Bo"), buyer("Cy")
	bid(bo, 40)
	cy:press("Buy", "kings_blade")
	t.equal({ cy:items(), cy:count("gold") }, { sword, 0 })
	check_ended(key)

	market.collect(ada, "Sold: King's blade")
	market.collect(bo, "Outbid: King's blade")
	t.equal({ ada.bag, bo.bag }, { { gold = 100 }, { gold = 100 } })
end)

t.test("the highest bid is held, the one before is refunded, and the highest wins", function()
	local ada, sword = seller()
	local key = market.only("lots")
	local bo, cy = buyer("Bo"), buyer("Cy")
	bo:press("Bid", "kings_blade")
	t.equal(bo.bag, { gold = 90 })
	t.equal(#bo:press("My bids").rows, 1)
	bid(cy, 60)
	t.equal(t.container(`lot/{key}`).gold, 60)
	t.equal(bo:press("My bids").rows, {})
	market.collect(bo, "Outbid")
	t.equal(bo.bag, { gold = 100 })

	t.skip(DURATION + 10)
	check_ended(key)
	market.collect(cy, "Won: King's blade")
	market.collect(ada, "Sold")
	t.equal({ cy:items(), cy:count("gold"), ada.bag }, { sword, 40, { gold = 60 } })
end)

t.test("a lot without a bid comes back by mail, with nobody online", function()
	local ada, sword = seller()
	ada:log_out()
	t.skip(DURATION - 60)
	local key = market.only("lots")
	t.skip(120)
	check_ended(key)
	ada:log_in()
	market.collect(ada, "Not sold")
	t.equal(ada:items(), sword)
end)

t.test("a seller can cancel until somebody bids", function()
	local ada = market.player("Ada", { gold = 2 * FEE, ham = 5 }, { market.SWORD })
	draft(ada, { price = 3 })
	ada:fill("stack", "ham", 2)
	ada:press("List it")
	t.equal(ada:count("ham"), 3)
	ada:press("Cancel", "2 ham")
	t.equal({ ada:count("ham"), t.records("lots") }, { 5, {} })

	list(ada, { stack = "kings_blade", price = 10 })
	bid(buyer("Bo"), 10)
	market.check_refused(ada, "refused", "has a bid", "Cancel")
end)

t.test("a listing that cannot be made costs nothing", function()
	local ada, bo = market.player("Ada", { gold = 9, ham = 1 }, { market.BOUND }), market.player("Bo", { ham = 1 })
	local function check(player, reason, words, inputs)
		draft(player, inputs)
		market.check_refused(player, reason, words, "List it")
		player:close_panel()
	end
	check(ada, "refused", "pick an item", { stack = "iron_crown", price = 5 })
	check(ada, "refused", "a whole number from 1", { stack = "ham", price = 0 })
	check(ada, "refused", "below the starting price", { stack = "ham", price = 5, buyout = 4 })
	check(ada, "refused", "one of the choices", { stack = "ham", price = 5, hours = "9999" })
	check(bo, "not_owned", "not enough gold", { stack = "ham", price = 5 })
	t.equal(t.records("lots"), {})
end)

t.test("a bid or a purchase that cannot be made changes nothing", function()
	seller()
	local poor, laden = buyer("Bo", { gold = 9 }), buyer("Cy", { gold = 100, rusty_sword = 24 })
	market.check_refused(poor, "not_owned", "not enough gold", "Bid", "kings_blade")
	market.check_refused(poor, "not_owned", "not enough gold", "Buy", "kings_blade")
	market.check_refused(laden, "inventory_full", "Your bag is full.", "Buy", "kings_blade")
	laden:fill("bid", 9)
	market.check_refused(laden, "refused", "at least 10 gold", "Bid", "kings_blade")
	laden:fill("bid", 100)
	market.check_refused(laden, "refused", "buy it at once", "Bid", "kings_blade")
	local _, lot = market.only("lots")
	t.equal({ lot.price, lot.bid, t.records("letters") }, { 10, nil, {} })
end)

t.test("nobody pays a price other than the one shown", function()
	seller()
	local bo, cy = buyer("Bo"), buyer("Cy")
	bid(bo, 40)
	market.check_refused(cy, "refused", "at least 42 gold", "Bid", "kings_blade")
	edit_lot({ buyout = 90 })
	market.check_refused(cy, "refused", "Its price has changed.", "Buy", "kings_blade")
	cy:press("Buy", "kings_blade")
	t.equal(cy.bag, { gold = 10, kings_blade = 1 })
end)

--- Where buyers stand, near enough to the auctioneer and out of the next one's way.
local ROWS = { 245, 246, 247, 248, 253, 254 }

--- All press the button in one tick. Gives the one who succeeds, and checks that the rest keep their gold.
local function race(count, button)
	local players = {}
	for index = 1, count do
		players[index] = market.player(`Buyer{index}`, { gold = 100 })
		market.visit(players[index], "auctioneer")
		players[index]:walk_to({ x = 265 + (index - 1) % 9, y = ROWS[1 + (index - 1) // 9] })
	end
	local results = t.together(players, function(player)
		player:press(button, "kings_blade")
	end)
	local winners = {}
	for index, result in results do
		if result == "ok" then
			table.insert(winners, players[index])
		else
			t.equal(players[index].bag, { gold = 100 })
		end
	end
	t.equal(#winners, 1)
	return winners[1]
end

t.test("of fifty who buy at once, one gets the lot and the rest keep their gold", function()
	seller()
	t.equal(race(50, "Buy").bag, { kings_blade = 1 })
	local key = market.only("letters")
	t.equal(t.container(`mail/{key}`).gold, 100)
end)

t.test("of several who bid the same at once, one pays", function()
	seller()
	t.equal(race(4, "Bid").bag, { gold = 90 })
	t.equal(t.container(`lot/{(market.only("lots"))}`).gold, 10)
end)

t.test("a search goes by name or by kind, the cheapest first, in pages", function()
	local lots, items = {}, { "rusty_sword", "hunting_bow", "ham" }
	for price = 1, 300 do
		local item = items[price % 3 + 1]
		lots[`lot {1000 - price}`] = {
			item = item,
			count = 1,
			name = string.gsub(item, "_", " "),
			kind = if item == "ham" then "other" else "weapon",
			price = price,
			ends = t.now() + DURATION,
			seller = "another",
		}
	end
	t.put("lots", lots)
	local function prices(panel)
		local found = {}
		for index, row in panel.rows do
			found[index] = string.match(row, "(%d+) gold")
		end
		return table.concat(found, " ")
	end
	local bo = buyer("Bo")
	t.equal(prices(bo.panel), "1 2 3 4 5 6 7 8 9 10")
	t.equal(prices(bo:press("weapon")), "1 3 4 6 7 9 10 12 13 15")
	bo:fill("name", "RUSTY")
	t.equal(prices(bo:press("Search")), "3 6 9 12 15 18 21 24 27 30")
	t.equal(prices(bo:press("Next")), "33 36 39 42 45 48 51 54 57 60")
	bo:fill("name", "pie")
	t.equal(prices(bo:press("Search")), "")
	t.equal(prices(bo:press("My lots")), "")
end)

t.test("a search finds a later word of a name", function()
	seller()
	local bo = buyer("Bo")
	bo:fill("name", "Bla")
	t.equal(#bo:press("Search").rows, 1)
	bo:expect_panel("(king's blade)")
	bo:fill("name", "lade")
	t.equal(bo:press("Search").rows, {})
end)

t.test("a bidder wins the lot of a deleted seller", function()
	local ada, sword = seller()
	local bo = buyer("Bo")
	bid(bo, 40)
	ada:delete()
	local key = market.only("lots")
	t.skip(DURATION + 10)
	check_ended(key)
	market.collect(bo, "Won")
	t.equal(bo:items(), sword)
end)

t.test("a deleted bidder can be outbid, and still pays if it wins", function()
	local ada = seller()
	local bo, key = buyer("Bo"), market.only("lots")
	bid(bo, 40)
	bo:delete()
	local cy = buyer("Cy")
	bid(cy, 50)
	t.equal(t.container(`lot/{key}`).gold, 50)
	cy:delete()
	t.skip(DURATION + 10)
	check_ended(key)
	market.collect(ada, "Sold")
	t.equal(ada.bag, { gold = 50 })
end)

t.test("more lots than one run can settle all end, behind as many that cannot", function()
	local sellers = {}
	for index = 1, 2 do
		sellers[index] = market.player(`Seller{index}`, { gold = 22 * FEE, rusty_sword = 22 })
		market.visit(sellers[index], "auctioneer")
	end
	t.together(sellers, function(player)
		for _ = 1, 22 do
			player:press("Sell")
			market.fill(player, { stack = "rusty_sword", price = 5, hours = "12" })
			player:press("List it")
		end
	end)
	-- These end first, and name a bid that their escrow does not hold.
	local broken = {}
	for _, record in t.page("lots", { limit = 16 }).records do
		local lot = record.value
		lot.ends, lot.bid, lot.bidder = lot.ends - 3600, 5, lot.seller
		broken[record.key] = lot
	end
	t.put("lots", broken)

	t.set_clock(t.now() + DURATION)
	t.wait_until(function()
		return market.count(t.records("lots")) == 16
	end, 30)
	t.equal(t.records("lots"), broken)
	t.equal(market.count(t.records("letters")), 2 * 22 - 16)
end)

t.test("a sword keeps its id and its data through the bank, the mail and the auction", function()
	local ada = market.player("Ada", { gold = 1 }, { market.SWORD })
	local bo, sword = market.player("Bo", { gold = FEE }), ada:items()
	market.visit(ada, "banker")
	ada:fill("stack", "kings_blade")
	ada:press("Deposit item")
	ada:pick("kings_blade")
	market.visit(ada, "postmaster")
	ada:press("Write")
	market.fill(ada, { to = "Bo", subject = "Sell this", item_1 = "kings_blade" })
	ada:press("Send")
	market.collect(bo, "Sell this")
	list(bo, { stack = "kings_blade", price = 10, buyout = 100 })
	local cy = buyer("Cy")
	cy:press("Buy", "kings_blade")
	t.equal(cy:items(), sword)
end)

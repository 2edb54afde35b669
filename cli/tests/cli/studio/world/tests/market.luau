local t = require("@tessera/test")

local DAY = 86400

t.test("the clock goes forward with a player online, and each day's schedule runs", function()
	local midnight = 12000 * DAY
	t.set_clock(midnight - 60)
	t.equal(t.now() // 10 * 10, midnight - 60)
	local ada = t.player("Ada", { items = { tonic = 1 } })
	ada:request("listen")
	ada:use("tonic")
	t.equal(t.records("days"), {})

	t.skip(2 * DAY + 60)
	t.equal(t.records("days"), { [`{midnight}`] = true, [`{midnight + DAY}`] = true, [`{midnight + 2 * DAY}`] = true })
	ada:expect_chat("Day 12002")
	assert(not ada:has_buff("might"))
	ada:fight("rat")

	t.set_clock(midnight + 400 * DAY)
	t.equal(#t.page("days", { limit = 100 }).records, 3 + 60)
	assert(not pcall(t.set_clock, midnight))
	ada:log_out()
	t.skip(DAY)
	ada:log_in()
	t.equal(t.record("days", `{midnight + 401 * DAY}`), true)
end)

t.test("an operator restocks once for each key, and one of three buyers wins", function()
	t.equal({ t.call("restock", { count = 1 }, "order 7") }, { { added = 1 } })
	t.equal({ t.call("restock", { count = 1 }, "order 7") }, { { added = 1 } })
	t.equal({ t.call("restock", { count = 0 }) }, { [2] = "Too few." })
	t.equal(t.record("stock", "axe"), { left = 1 })

	local buyers = { t.player("Ada"), t.player("Bob"), t.player("Cyd") }
	local results = t.together(buyers, function(buyer)
		buyer:request("buy")
	end)
	for index, buyer in buyers do
		t.equal(buyer:count("axe"), if results[index] == "ok" then 1 else 0)
	end
	table.sort(results)
	t.equal(results, { "changed", "changed", "ok" })
	t.wait(6)
end)

t.test("records are put and read in pages, and a container is read", function()
	local values = { other = 0 }
	for number = 101, 220 do
		values[`lot/{number}`] = { number = number }
	end
	t.put("stock", values)
	t.equal({ t.records("stock"), t.records("stock", "ot") }, { values, { other = 0 } })
	local first = t.page("stock", { prefix = "lot/", descending = true, limit = 2 })
	local second = t.page("stock", { prefix = "lot/", descending = true, after = first.next })
	t.equal({ #first.records, second.records[1] }, { 2, { key = "lot/218", value = { number = 218 } } })
	t.equal(t.record("stock", "none"), nil)

	local ada = t.player("Ada", { items = { gold = 3, tail = 2 } })
	local tails = ada:items()[1]
	t.equal(t.container("chest"), nil)
	ada:request("stow", { stack = tails.id })
	t.equal(t.container("chest"), { name = "chest", owner = ada.character, size = 2, gold = 1, items = { tails } })
	t.wait(6)
end)

t.test("whispers and named channels reach only those whom they are for", function()
	local ada, bob, cyd = t.player("Ada"), t.player("Bob"), t.player("Cyd")
	ada:request("listen")
	bob:request("listen")
	t.equal({ ada.channels, cyd.channels }, { { "Criers" }, {} })
	ada:say_in("Criers", "Hear ye")
	ada:whisper(cyd, "Psst")
	bob:expect_no_chat("Psst")
	cyd:expect_no_chat("Hear ye")
	cyd:expect_chat("Psst")
	assert(not pcall(bob.expect_no_chat, bob, "Hear ye"))

	cyd:expect_no_event("dialogue")
	cyd:interact("clerk")
	assert(not pcall(cyd.expect_no_event, cyd, "dialogue"))
	t.wait(6)
end)

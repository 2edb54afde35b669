-- What the tests of the bank, the mail and the auction share.

local t = require("@tessera/test")

local OPTIONS = { banker = "Open my bank.", postmaster = "Open my mailbox.", auctioneer = "Show me the auctions." }

local market = {
	DAY = 24 * 3600,
	SWORD = { item = "kings_blade", data = { plus = 3, maker = { name = "Ada" } }, bonus = { attack = 7 } },
	BOUND = { item = "iron_crown", bound = true },
}

--- A player who starts near the three NPCs.
function market.player(name, items, stacks)
	return t.player(name, { at = { x = 266, y = 252 }, items = items, stacks = stacks })
end

--- Opens the NPC's panel, and gives it.
function market.visit(player, npc)
	player:interact(npc)
	player:choose(OPTIONS[npc])
	return player.panel
end

function market.fill(player, inputs)
	for name, value in inputs do
		player:fill(name, value)
	end
end

--- The press must be refused for this reason, show an error with these words, and leave the bag alone.
function market.check_refused(player, reason, words, button, row)
	local before = player.bag
	t.refused(reason, function()
		player:press(button, row)
	end)
	local shown = player.panel.error or "no error"
	assert(string.find(shown, words, 1, true), `expected "{words}", but the panel shows "{shown}"`)
	t.equal(player.bag, before)
end

--- Takes the parcel of the newest letter that has these words in its row.
function market.collect(player, words)
	market.visit(player, "postmaster")
	player:press("Read", words)
	player:press("Take all")
end

--- So many items, each with nearly all the data that an item can have. `data.n` counts from 1.
function market.heavy(item, count)
	local stacks = {}
	for index = 1, count do
		stacks[index] = { item = item, data = { n = index, story = string.rep("x", 960) } }
	end
	return stacks
end

function market.count(records)
	local count = 0
	for _ in records do
		count += 1
	end
	return count
end

--- The key and the value of the table's one record.
function market.only(name, prefix)
	local records = t.records(name, prefix)
	t.equal(market.count(records), 1)
	return next(records)
end

return market

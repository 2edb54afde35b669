local t = require("@tessera/test")

local BY_RATS = { x = 280, y = 255 }
local BY_SMITH = { x = 263, y = 260 }

local function put_score(player, board, score)
	local entry = { board = board, character = player.character, name = player.name, score = score }
	t.put("scores", { [`{board}/{player.character}`] = entry }, player.character)
end

t.test("kills add up, for each who has a share", function()
	local ada, ben = t.player("Ada", { at = BY_RATS }), t.player("Ben", { at = BY_RATS })
	ada:invite(ben)
	ben:accept(ada)
	ada:fight("rat")
	ben:leave_party()
	ada:fight("rat")
	t.wait(1)
	ben:open_panel("leaderboard")
	t.equal(ben:press("Rats slain").body[1].text, "Your score: 1")
	t.equal(ben.panel.rows, { "1 | Ada | 2", "2 | Ben | 1" })
end)

t.test("a long board is paged from the top, and every page has the player's own score", function()
	local ada, entries = t.player("Ada"), {}
	for score = 1, 44 do
		entries[`rats/{score}x`] = { board = "rats", character = `{score}x`, name = `Hunter {score}`, score = score * 10 }
	end
	t.put("scores", entries)
	put_score(ada, "rats", 5)

	t.equal(ada:open_panel("leaderboard").body[1].text, "You have no score yet.")
	t.equal(ada.panel.rows, {})
	t.equal(ada:press("Rats slain").body[1].text, "Your score: 5")
	t.equal({ #ada.panel.rows, ada.panel.rows[1] }, { 20, "1 | Hunter 44 | 440" })
	t.equal(ada:press("Next").body[1].text, "Your score: 5")
	t.equal(ada.panel.rows[1], "21 | Hunter 24 | 240")
	ada:press("Next")
	t.equal(ada.panel.rows[5], "45 | Ada | 5")
	ada:expect_panel("(Next)")
	ada:press("Top")
	t.equal(ada.panel.rows[1], "1 | Hunter 44 | 440")
end)

t.test("a board of the best keeps only a higher score", function()
	local items = { rusty_sword = 1, gold = 10 }
	local ada, ben = t.player("Ada", { at = BY_SMITH, items = items }), t.player("Ben", { at = BY_SMITH, items = items })
	put_score(ben, "refining", 3)
	for _, player in { ada, ben } do
		player:interact("smith")
		player:choose("Refine an item.")
		player:press("Refine to +1")
	end
	ada:open_panel("leaderboard")
	t.equal(ada.panel.rows, { "1 | Ben | 3", "2 | Ada | 1" })
end)

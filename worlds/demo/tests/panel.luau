-- What the panel library does about a client that is stale, or sends what it was not offered.

local t = require("@tessera/test")
local market = require("./lib/market")

--- The request that presses the bank's button with this text, as the panel stands now.
local function press_of(player, text, inputs)
	market.visit(player, "banker")
	local shown = player:expect_event("panel")
	local fields = { version = shown.version }
	for _, block in shown.body do
		for _, button in block.buttons or {} do
			if button.text == text then
				fields.button = button.id
			end
		end
		for _, input in block.inputs or {} do
			fields[input.field] = inputs[input.name]
		end
	end
	return fields
end

local function check_ignored(player, name, fields)
	local before = player.bag
	t.refused("refused", function()
		player:request(name, fields)
	end)
	t.equal(player.bag, before)
end

t.test("a press that comes twice acts once", function()
	local ada = market.player("Ada", { gold = 50 })
	local press = press_of(ada, "Deposit gold", { gold = "10" })
	ada:request("panel_press", press)
	check_ignored(ada, "panel_press", press)
	t.equal(ada.bag, { gold = 40 })
end)

t.test("only an offered button of the open panel can be pressed", function()
	local ada = market.player("Ada", { gold = 50 })
	local press = press_of(ada, "Deposit gold", { gold = "10" })
	check_ignored(ada, "panel_press", { version = press.version, button = 99 })
	ada:close_panel()
	check_ignored(ada, "panel_press", press)
	check_ignored(ada, "panel_open", { key = "bank" })
	market.visit(ada, "banker")
	check_ignored(ada, "panel_press", press)
end)

t.test("a number is whole and within its bounds", function()
	for index, text in { "0", "-5", "1.5", "1e1", "0x10", "nan", "1000000001" } do
		local player = market.player(`P{index}`, { gold = 50 })
		check_ignored(player, "panel_press", press_of(player, "Deposit gold", { gold = text }))
		t.equal(player.panel.error, "Gold: enter a whole number from 1 to 1000000000.")
	end
end)

t.test("a stack is the player's own, and has that many", function()
	local ada, bo = market.player("Ada", { rat_tail = 5 }), market.player("Bo", { rat_tail = 5 })
	local id = ada:items()[1].id
	check_ignored(bo, "panel_press", press_of(bo, "Deposit item", { stack = id }))
	t.equal(bo.panel.error, "Item: pick an item from your bag.")
	check_ignored(ada, "panel_press", press_of(ada, "Deposit item", { stack = `{id} 6` }))
	t.equal(ada.panel.error, "Item: enter a whole number from 1 to 5.")
end)

t.test("a text is legible, and its length counts characters", function()
	local ada = market.player("Ada")
	ada:open_panel("friends")
	local illegible = "characters that cannot be shown"
	for text, words in
		{
			["  "] = "fill this in",
			["a\nb"] = illegible,
			["a\0b"] = illegible,
			["a\u{202e}b"] = illegible,
			["\u{200b}\u{3164}"] = illegible,
			[string.rep("하", 61)] = "it has 61 characters, and the limit is 60",
			[` {string.rep("하", 60)} `] = "Nobody has that name.",
		}
	do
		ada:fill("Name", text)
		market.check_refused(ada, "refused", words, "Add")
	end
	ada:fill("Name", "a" .. string.rep("\u{301}", 6))
	t.refused("malformed", function()
		ada:press("Add")
	end)
end)

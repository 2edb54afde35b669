local panel = require("./lib/panel")

panel.add("stall", {
	label = "Stall",
	view = function(player, state)
		local rows = {}
		for index, item in { "potion", "sword" } do
			local buy = { text = "Buy", action = "buy", argument = item }
			rows[index] = { cells = { { item = item }, { gold = 2 } }, buttons = { buy } }
		end
		local gift = {
			inputs = { { name = "gift", label = "Gift", kind = "stack" }, { name = "to", label = "To", kind = "text" } },
			buttons = { { text = "Give it", action = "give" }, { text = "Haggle", disabled = true } },
		}
		local body = if state.tab == "Gifts" then { gift } else { { rows = rows }, { slots = player:items(), action = "sell" } }
		return { title = "The stall", tabs = { "Wares", "Gifts" }, body = body }
	end,
	actions = {
		buy = function(player, item)
			panel.transact(player, { take = { gold = 2 }, give = { [item] = 1 } })
		end,
		sell = function(player, stack)
			panel.transact(player, { destroy = { { stack = stack } } }, { success = "Sold." })
		end,
		give = function(_, _, inputs)
			return true, `{inputs.gift.count} {inputs.gift.item} for {inputs.to}.`
		end,
	},
})

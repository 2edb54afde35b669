local game = require("@tessera")
local panel = require("./lib/panel")
local shop = require("./lib/shop")

game.on_enter(function(player)
	player:join("smiths", "Smiths")
	player:transact({
		give = { gold = 25, ore = 10, sword = 1 },
		create = {
			{ item = "sword", data = { name = "<i>Fang</i>", plus = 3, made_by = "<u>Eve</u>" }, bonus = { attack = 7 } },
			{ item = "sword", data = { plus = 1 }, bound = true },
			{ item = "sword", data = { plus = 2 } },
		},
		once = "kit",
	})
end)

shop.add("smith", { title = "Smithy", wares = { { item = "sword", sell = 5 } } })

panel.add("notes", {
	label = "<b>Notes</b>",
	view = function(player)
		local rows = {}
		for index, note in player:get("notes") or {} do
			rows[index] = { cells = { note }, buttons = { { text = "Tear up", action = "remove", argument = index } } }
		end
		return {
			title = `<s>Notes</s> {player:get("knocks") or 0}`,
			body = {
				{ rows = rows, empty = "No notes." },
				{
					inputs = { { name = "note", label = "Note", kind = "text", max = 20 } },
					buttons = { { text = "Add", action = "add" } },
				},
				{ buttons = { { text = "Burn all", action = "burn", confirm = "Really?" } } },
			},
		}
	end,
	actions = {
		add = function(player, _, inputs)
			local notes = player:get("notes") or {}
			table.insert(notes, inputs.note)
			player:set("notes", notes)
			return true, "Noted."
		end,
		remove = function(player, index)
			local notes = player:get("notes")
			table.remove(notes, index)
			player:set("notes", notes)
		end,
		burn = function(player)
			player:set("notes", nil)
		end,
	},
})

-- It redraws the panel unasked.
game.on_request("knock", {}, function(player)
	player:set("knocks", (player:get("knocks") or 0) + 1)
	panel.refresh(player, "notes")
end)

panel.add("furnace", {
	view = function()
		local inputs = { { name = "stack", label = "Melt", kind = "stack" } }
		return { title = "Furnace", body = { { inputs = inputs, buttons = { { text = "Melt it", action = "melt" } } } } }
	end,
	actions = {
		melt = function(player, _, inputs)
			local destroy = { { stack = inputs.stack.id, count = inputs.stack.count } }
			panel.transact(player, { take = { gold = 20 }, destroy = destroy }, { success = "Melted." })
		end,
	},
})
panel.offer("smith", "Light the furnace.", "furnace")

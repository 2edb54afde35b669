--!strict
-- Uses panels in a test as a player does: by the texts of their buttons.

local t = require("@tessera/test")

type Player = t.Player

local panels = {}

--- By player: the last "panel" event.
local last: { [Player]: any } = {}

--- The panel that the player was shown last, as its event.
function panels.shown(player: Player): any
	while true do
		local has_come, event = pcall(player.expect_event, player, "panel", if last[player] then 0 else nil)
		if not has_come then
			return last[player] or error(`{player.name} was shown no panel`, 2)
		end
		last[player] = event
	end
end

--- Opens a panel from the menu.
function panels.open(player: Player, key: string): any
	player:request("panel_open", { key = key })
	return panels.shown(player)
end

--- The `part` of every block, such as "rows" or "slots", as one list.
function panels.all(player: Player, part: string): { any }
	local all = {}
	for _, block in panels.shown(player).body do
		for _, each in block[part] or {} do
			table.insert(all, each)
		end
	end
	return all
end

--- Whether a text anywhere in the value contains `text`.
function panels.has_text(value: any, text: string): boolean
	if type(value) ~= "table" then
		return type(value) == "string" and string.find(value, text, 1, true) ~= nil
	end
	for _, inner in value do
		if panels.has_text(inner, text) then
			return true
		end
	end
	return false
end

local function button_named(player: Player, text: string): any
	local shown = panels.shown(player)
	local lists = { panels.all(player, "buttons"), shown.tabs or {}, shown.pages or {} }
	for _, row in panels.all(player, "rows") do
		table.insert(lists, row.buttons or {})
	end
	for _, buttons in lists do
		for _, button in buttons do
			if button.text == text and button.id then
				return button
			end
		end
	end
	return error(`the panel "{shown.title}" has no button "{text}" that can be pressed`, 3)
end

--- Presses the first button or tab with that text, or else the given button or slot. `inputs` is by
--- name: a stack is its id, or "ID COUNT". Returns the panel that follows.
function panels.press(player: Player, button: any, inputs: { [string]: string | number }?): any
	local id = (if type(button) == "string" then button_named(player, button) else button).id
	local fields = { version = panels.shown(player).version, button = id }
	for _, input in panels.all(player, "inputs") do
		local value = inputs and inputs[input.name] or input.value
		fields[input.field] = value and tostring(value)
	end
	player:request("panel_press", fields)
	return panels.shown(player)
end

return panels

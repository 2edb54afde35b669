--!strict
-- The client's side of the library's panels.

local base, Time, Refusals = require("./base"), require("./time"), require("./refusals")
local Players, News, Commands = require("./players"), require("./news"), require("./commands")
local Items = require("./items")
local fail, show, check_type = base.fail, base.show, base.check_type
local Player, own_of = Players.Player, Players.own_of

type Own = Players.Own
--- A slot is a button too. `row` is the line of the row that it is in.
type Button = { text: string, id: number?, inputs: { string }?, item: string?, row: string? }

--- A player's open panel.
type Open = {
	version: number,
	--- What a test reads.
	shown: any,
	buttons: { Button },
	slots: { Button },
	inputs: { any },
	--- By the name of an input.
	typed: { [string]: string },
}

local function contains(text: string?, part: string): boolean
	return text ~= nil and string.find(text, part, 1, true) ~= nil
end

local function describe_cell(cell: any): string
	if type(cell) ~= "table" then
		return tostring(cell)
	elseif cell.item then
		return `{cell.count} {cell.item}`
	elseif cell.gold then
		return `{cell.gold} gold`
	elseif cell.need then
		return `{cell.have}/{cell.need}`
	end
	return tostring(cell.text or cell.time)
end

local function describe_button(button: Button): string
	return if button.id then `[{button.text}]` else `({button.text})`
end

local function join(list: { any }?, describe: (any) -> string, separator: string): string?
	local parts = {}
	for index, part in list or {} do
		parts[index] = describe(part)
	end
	return if #parts > 0 then table.concat(parts, separator) else nil
end

local function append<T>(list: { T }, more: { T }?)
	table.move(more or {}, 1, #(more or {}), #list + 1, list)
end

local function read(event: any): Open
	local open: Open = { version = event.version, buttons = {}, slots = {}, inputs = {}, typed = {} }
	local lines, rows = {}, {}
	local function add_line(line: string?)
		lines[#lines + 1] = line
	end
	local function add_buttons(buttons: { Button }?)
		append(open.buttons, buttons)
		add_line(join(buttons, describe_button, " "))
	end
	local function add_row(row: any)
		local parts = table.clone(row.cells or {})
		parts[#parts + 1] = join(row.buttons, describe_button, " ")
		local line = join(parts, describe_cell, " | ") or ""
		for _, button in row.buttons or {} do
			table.insert(open.buttons, { text = button.text, id = button.id, inputs = button.inputs, row = line })
		end
		table.insert(rows, line)
		add_line(line)
	end

	add_line(event.title)
	add_line(event.error or event.success)
	add_buttons(event.tabs)
	for _, block in event.body do
		add_line(block.heading)
		add_line(block.text)
		add_line(join(block.columns, describe_cell, " | "))
		for _, row in block.rows or {} do
			add_row(row)
		end
		add_line(join(block.slots, describe_cell, ", "))
		if #(block.rows or block.slots or {}) == 0 then
			add_line(block.empty)
		end
		for _, input in block.inputs or {} do
			add_line(`{input.label}:`)
		end
		append(open.slots, block.slots)
		append(open.inputs, block.inputs)
		add_buttons(block.buttons)
	end
	add_buttons(event.pages)

	open.shown = {
		key = event.key,
		title = event.title,
		error = event.error,
		success = event.success,
		text = table.concat(lines, "\n"),
		rows = rows,
		body = event.body,
	}
	return open
end

--- As in the browser, what was typed stays until a press has used it, or its input goes.
function News.followers.panel(own: Own, event: any)
	local before: Open?, open = own.panel, read(event)
	for _, input in open.inputs do
		if before and before.shown.key == event.key and not table.find((event.clear or {}) :: { string }, input.name) then
			open.typed[input.name] = before.typed[input.name]
		end
	end
	own.panel = open
end

function News.followers.panel_end(own: Own)
	own.panel = nil
end

local function panel_of(own: Own): Open?
	News.read(own)
	return own.panel
end

local function shown_to(own: Own): any
	local open = panel_of(own)
	return open and open.shown
end

Players.getters.panel = shown_to

local function await_panel(own: Own): Open
	return Time.await(function()
		return panel_of(own)
	end) or fail(`{own.name} has no panel open`)
end

local function lacks(own: Own, what: string): never
	return fail(`{own.name}'s panel has no {what}, but shows:\n{own.panel.shown.text}`)
end

function Player.expect_panel(self: any, text: string, seconds: number?): any
	check_type(text, "string", "the text")
	local own = own_of(self)
	Time.await(function()
		return panel_of(own) and contains(own.panel.shown.text, text)
	end, seconds)
	local shown = shown_to(own) or fail(`{own.name} has no panel open`)
	return if contains(shown.text, text) then shown else lacks(own, show(text))
end

function Player.open_panel(self: any, key: string): any
	check_type(key, "string", "a panel's key")
	Player.request(self, "panel_open", { key = key })
	return await_panel(own_of(self)).shown
end

function Player.close_panel(self: any)
	Player.request(self, "panel_close")
end

function Player.fill(self: any, name: string, value: any, count: number?)
	local own = own_of(self)
	local open = await_panel(own)
	for _, input in open.inputs do
		if input.name == name or input.label == name then
			if input.kind == "stack" then
				value = `{Items.stack_of(self, value, false).id} {count or ""}`
			end
			for _, choice in input.choices or {} do
				value = if choice.text == value then choice.value else value
			end
			open.typed[input.name] = tostring(value)
			return
		end
	end
	lacks(own, `input {show(name)}`)
end

local function press(own: Own, button: Button, what: string): any
	local open: Open = own.panel
	local fields: { [string]: any } = { version = open.version, button = button.id or lacks(own, `enabled {what}`) }
	for _, input in open.inputs do
		if table.find(button.inputs or {}, input.name) then
			fields[input.field] = open.typed[input.name] or input.value
		end
	end
	News.forget_events(own, "panel")
	local code = Commands.send(own, "request", { name = "panel_press", fields = fields })
	Commands.settle()
	local shown = shown_to(own)
	if code ~= "ok" then
		local why = shown and shown.error
		Refusals.refuse(`{own.name}'s press of the {what}{if why then `, which gave {show(why)},` else ""}`, code)
	end
	return shown
end

function Player.press(self: any, text: string, row: string?): any
	check_type(text, "string", "a button's text")
	check_type(row or "", "string", "a row's text")
	local own, what = own_of(self), `button {show(text)}{if row then ` in a row with {show(row)}` else ""}`
	local same, similar = nil, nil
	for _, button in await_panel(own).buttons do
		if not row or contains(button.row, row) then
			same = same or if button.text == text then button else nil
			similar = similar or if contains(button.text, text) then button else nil
		end
	end
	return press(own, same or similar or lacks(own, what), what)
end

function Player.pick(self: any, wanted: string | number): any
	local own, what = own_of(self), `slot {show(wanted)}`
	for index, slot in await_panel(own).slots do
		if wanted == index or wanted == slot.item then
			return press(own, slot, what)
		end
	end
	return lacks(own, what)
end

--!strict
-- Turns the view of a panel into the event for the client, and the offers that the server remembers.
-- A client gets only a number for each button, so it cannot make up an action or an argument.

local game = require("@tessera")
local inputs = require("./panel_inputs")
local mistakes = require("./mistakes")

export type State = { [string]: any }
export type Tone = "good" | "bad" | "faint"

export type Button = {
	text: string,
	--- A button either calls one of the panel's actions, or shows the panel with the state `go`.
	action: string?,
	argument: game.Value,
	go: State?,
	--- The names of the inputs that the action gets. By default, those of the button's block.
	inputs: { string }?,
	--- A question that the player must answer with yes.
	confirm: string?,
	disabled: boolean?,
}

export type Cell =
	string
	| number
	| game.Stack
	| game.NewItem
	| { gold: number }
	| { time: number }
	| { have: number, need: number }
	-- Within a union, the type checker takes a literal such as "good" for any string.
	| { read text: string, read tone: (Tone | string)? }

export type Row = { cells: { Cell }, buttons: { Button }? }

--- Its parts are shown in this order, and each is optional.
export type Block = {
	heading: string?,
	text: string?,
	tone: Tone?,
	columns: { string }?,
	rows: { Row }?,
	slots: ({ game.Stack } | { game.Stack | game.NewItem })?,
	--- How many slots there are, the empty ones included.
	size: number?,
	--- What a click on a slot calls. The argument is the stack's id.
	action: string?,
	--- Shown in place of `rows` or `slots`, if there are none.
	empty: string?,
	inputs: { inputs.Input }?,
	buttons: { Button }?,
}

export type View = {
	title: string,
	--- A click on one shows the panel with the state `{ tab = ... }`. Without that, the first is chosen.
	tabs: { string }?,
	body: { Block },
	--- A page's `next`. The button "Next" puts it in the state as `after`.
	next: string?,
}

export type Offer = {
	action: string?,
	argument: game.Value,
	inputs: { string }?,
	go: State?,
	turn: ("first" | "previous" | "next")?,
}

export type Layout = { event: { [string]: any }, offers: { Offer }, rules: { inputs.Rule } }

--- Enough for the largest container. Each offer takes about 50 bytes of the player's variables.
local OFFERS_MAX = 300
--- A request declares a field for each.
local INPUTS_MAX = 8

local VIEW = { title = "string", tabs = "table|nil", body = "table", next = "string|nil" }
local BLOCK = {
	heading = "string|nil",
	text = "string|nil",
	tone = "string|nil",
	columns = "table|nil",
	rows = "table|nil",
	slots = "table|nil",
	size = "number|nil",
	action = "string|nil",
	empty = "string|nil",
	inputs = "table|nil",
	buttons = "table|nil",
}

local layout = { INPUTS_MAX = INPUTS_MAX }

local function check(what: string, mistake: string?)
	if mistake then
		error(`{what}: {mistake}`, 0)
	end
end

local function map<T>(list: { T }?, convert: (T) -> any): { any }?
	if not list then
		return nil
	end
	local converted = {}
	for index, value in list do
		converted[index] = convert(value)
	end
	return converted
end

--- Tables in an item's data are left out, since an event can be nested only so deep.
local function show_stack(stack: any): { [string]: any }
	local data = {}
	for name, value in if type(stack.data) == "table" then stack.data else {} do
		if type(name) == "string" and type(value) ~= "table" then
			data[name] = value
		end
	end
	return {
		item = stack.item,
		count = stack.count or 1,
		data = if next(data) then data else nil,
		bonus = if stack.bonus and next(stack.bonus) then stack.bonus else nil,
		bound = stack.bound or nil,
	}
end

local function show_cell(cell: any): any
	return if type(cell) == "table" and cell.item then show_stack(cell) else cell
end

--- `actions` has the names of the panel's actions as its keys.
function layout.of(player: game.Entity, view: View, state: State, actions: { [string]: any }): Layout
	check("the view", mistakes.in_fields(view, VIEW))
	local offers: { Offer }, rules: { inputs.Rule } = {}, {}
	local is_input: { [string]: boolean } = {}

	local function offer(offered: Offer): number
		if offered.action and not actions[offered.action] then
			error(`there is no action "{offered.action}"`, 0)
		end
		table.insert(offers, offered)
		return #offers
	end

	local function show_input(input: inputs.Input): any
		local rule, shown = inputs.describe(player, input)
		check(`the input "{input.name}"`, if is_input[input.name] then "another has that name" else nil)
		is_input[input.name] = true
		table.insert(rules, rule)
		shown.field = `input_{#rules}`
		return shown
	end

	local function show_buttons(buttons: { Button }?, of_block: { string }?): { any }?
		return map(buttons, function(button: Button)
			if button.disabled then
				return { text = button.text } :: any
			elseif (button.action == nil) == (button.go == nil) then
				error(`the button "{button.text}" needs either "action" or "go"`, 0)
			end
			local names = if button.action then button.inputs or of_block else nil
			local id = offer({ action = button.action, argument = button.argument, go = button.go, inputs = names })
			return { text = button.text, id = id, inputs = names, confirm = button.confirm }
		end)
	end

	local function show_block(block: Block): any
		check("a block", mistakes.in_fields(block, BLOCK))
		local names = map(block.inputs, function(input: inputs.Input)
			return input.name
		end)
		local shown: any = table.clone(block)
		shown.action = nil
		shown.rows = map(block.rows, function(row: Row)
			return { cells = map(row.cells, show_cell), buttons = show_buttons(row.buttons, names) }
		end)
		shown.slots = map(block.slots, function(stack: any)
			local slot = show_stack(stack)
			slot.id = block.action and offer({ action = block.action, argument = stack.id })
			return slot
		end)
		shown.inputs = map(block.inputs, show_input)
		shown.buttons = show_buttons(block.buttons, names)
		return shown
	end

	local event: { [string]: any } = { title = view.title, body = map(view.body, show_block) }
	event.tabs = map(view.tabs, function(tab: string)
		local chosen = tab == (state.tab or (view.tabs :: any)[1])
		return { text = tab, id = offer({ go = { tab = tab } }), chosen = chosen or nil }
	end)
	if view.next or state.after then
		event.pages = {
			{ text = "First", id = state.after and offer({ turn = "first" }) },
			{ text = "Previous", id = state.after and offer({ turn = "previous" }) },
			{ text = "Next", id = view.next and offer({ turn = "next", argument = view.next }) },
		}
	end

	if #offers > OFFERS_MAX then
		error(`it has {#offers} buttons, and the limit is {OFFERS_MAX}`, 0)
	elseif #rules > INPUTS_MAX then
		error(`it has {#rules} inputs, and the limit is {INPUTS_MAX}`, 0)
	end
	for _, offered in offers do
		for _, name in offered.inputs or {} do
			check(`the action "{offered.action}"`, if is_input[name] then nil else `there is no input "{name}"`)
		end
	end
	return { event = event, offers = offers, rules = rules }
end

return layout

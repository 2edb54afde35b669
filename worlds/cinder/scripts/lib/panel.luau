--!strict
-- Panels: windows that a script describes, and that any client can show.
--
-- The player's variable "panel" holds the one that is open, and what its buttons do. Each showing has
-- a new version, which one press uses up. So a double click acts once, and a stale button does nothing.

local game = require("@tessera")
local dialogue = require("./dialogue")
local inputs = require("./panel_inputs")
local layout = require("./panel_layout")
local mistakes = require("./mistakes")

type Entity = game.Entity

--- Any small table. The library uses its fields `tab`, `after` and `npc`.
export type State = layout.State
export type View = layout.View
export type Block = layout.Block
export type Row = layout.Row
export type Cell = layout.Cell
export type Button = layout.Button
export type Input = inputs.Input

--- It may change `state`. It returns nothing, or false and an error, or true and a line of success.
export type Action = (player: Entity, argument: any, inputs: { [string]: any }, state: State) -> ...any

type Done = (player: Entity, refusal: game.Reason?, data: any) -> ...any

export type Panel = {
	--- With this, the game's menu has a button that opens the panel.
	label: string?,
	--- The panel shows and acts only while this is true. With false, it may return a text that says why.
	when: ((player: Entity, state: State) -> ...any)?,
	view: (player: Entity, state: State) -> View,
	actions: { [string]: Action }?,
	--- By the `done` of a transaction that `panel.transact` made. They run even if the panel has closed.
	--- One may return the line to show, as an action does.
	done: { [string]: Done }?,
}

--- What to show once a transaction is decided.
export type Outcome = {
	success: string?,
	--- By reason, in place of the library's words.
	refusals: { [string]: string }?,
	--- The state after a success. By default it stays.
	state: State?,
}

type Session = {
	version: number,
	--- Nil once it has closed.
	key: string?,
	state: State,
	--- The `after` of the pages before this one.
	trail: { string }?,
	offers: { layout.Offer }?,
	rules: { inputs.Rule }?,
	--- The inputs of the press that is being handled.
	sent: { string }?,
	--- While a transaction is undecided.
	waiting: { state: State? }?,
}

--- How many pages "Previous" can go back, before it goes to the first.
local TRAIL_MAX = 10
--- A whole request may have 4 KiB.
local INPUT_BYTES_MAX = 4000
local PRESSES_PER_SECOND = 10
local UNAVAILABLE = "You cannot use that now."
local REFUSALS: { [string]: string } = {
	already_done = "You have done that already.",
	bound = "That item is bound to its owner.",
	changed = "Something changed just now. Look again, and retry.",
	container_full = "There is no room for that.",
	inventory_full = "Your bag is full.",
	no_target = "That is no longer there.",
	not_empty = "It must be emptied first.",
	not_owned = "There is not enough gold, or an item is missing.",
	storage_full = "The server cannot save that now.",
	too_early = "You are going too fast. Wait a moment.",
	too_long = "That is too long to be stored.",
	too_many = "There are too many already.",
}

local panel = {}

local panels: { [string]: Panel } = {}
local menu: { { key: string, label: string } } = {}

local function session_of(player: Entity): Session
	return player:get("panel") or { version = 0, state = {} }
end

--- The clock keeps a version from coming twice, even if a crash has lost the variable.
local function version_after(session: Session): number
	return math.max(session.version + 1, math.floor(game.now() * 1000))
end

--- Closes the player's panel, if one is open.
function panel.close(player: Entity)
	local session = session_of(player)
	if session.key then
		player:set("panel", { version = version_after(session), state = {} })
		player:send("panel_end")
	end
end

--- Why the player cannot use the panel now, or nil.
local function obstacle(player: Entity, key: string, state: State): string?
	local definition, npc = panels[key], game.entity(state.npc)
	if not definition then
		return UNAVAILABLE
	elseif state.npc and not (npc and dialogue.is_with(player, npc)) then
		return if player.is_alive then "You are too far away." else UNAVAILABLE
	elseif definition.when then
		local is_allowed, why = definition.when(player, state)
		return if is_allowed then nil else why or UNAVAILABLE
	end
	return nil
end

local function show(player: Entity, session: Session, is_good: boolean?, line: string?): boolean
	local key, state = session.key :: string, session.state
	local why = obstacle(player, key, state)
	if why then
		player:tell(line or why)
		if session_of(player).key == key then
			panel.close(player)
		end
		return false
	end
	local shown = layout.of(player, panels[key].view(player, state), state, panels[key].actions or {})
	local event, version = shown.event, version_after(session)
	event.key, event.version, event.npc = key, version, state.npc
	if is_good == false then
		event.error = line
	else
		event.success, event.clear = line, session.sent
	end
	local trail = if state.after then session.trail else nil
	player:set(
		"panel",
		{ key = key, version = version, state = state, trail = trail, offers = shown.offers, rules = shown.rules }
	)
	player:send("panel", event)
	return true
end

--- Shows a panel in place of any other, and returns whether its `when` allowed that. If the state has
--- an `npc` (an id), the panel works only while the player is with that NPC.
function panel.open(player: Entity, key: string, state: State?): boolean
	if not panels[key] then
		error(`there is no panel "{key}"`, 2)
	end
	return show(player, { key = key, version = session_of(player).version, state = table.clone(state or {}) })
end

--- Shows the panel afresh, if the player has it open.
function panel.refresh(player: Entity, key: string)
	local session = session_of(player)
	if session.key == key and not session.waiting then
		show(player, session)
	end
end

--- For an action: makes the transaction, and shows the panel again once it is decided.
function panel.transact(player: Entity, transaction: game.Transaction, outcome: Outcome?)
	local session, wanted: Outcome = session_of(player), outcome or {}
	if not session.key then
		error("the player has no panel open", 2)
	elseif transaction.done and not (panels[session.key].done or {})[transaction.done] then
		error(`the panel "{session.key}" has no "{transaction.done}" in its "done"`, 2)
	end
	session.waiting = { state = wanted.state }
	player:set("panel", session)

	local made: any = table.clone(transaction :: any)
	made.done = "panel"
	made.data = {
		key = session.key,
		version = session.version,
		done = transaction.done,
		data = transaction.data,
		success = wanted.success,
		refusals = wanted.refusals,
	}
	player:transact(made)
end

--- A panel stays with its NPC, whatever else changes.
local function replace_state(session: Session, state: State)
	state.npc = session.state.npc
	session.state, session.trail = state, nil
end

local function decided(player: Entity, refusal: game.Reason?, note: any)
	local session = session_of(player)
	local waiting = if session.version == note.version then session.waiting else nil
	if waiting then
		session.waiting = nil
		if waiting.state and not refusal then
			replace_state(session, waiting.state)
		end
		player:set("panel", session)
	end

	local is_good, line = refusal == nil, note.success
	if refusal then
		line = (note.refusals or {})[refusal] or REFUSALS[refusal] or `That was refused: {refusal}.`
	end
	local callbacks: { [string]: Done } = panels[note.key] and panels[note.key].done or {}
	local callback: Done? = callbacks[note.done]
	if callback then
		local verdict, text = callback(player, refusal, note.data)
		if text then
			is_good, line = verdict, text
		end
	end

	session = session_of(player)
	if waiting and session.version == note.version then
		if not session.waiting then
			show(player, session, is_good, line)
		end
	elseif line then
		player:tell(line)
	end
end

local function turn_page(session: Session, offer: layout.Offer)
	local state, trail = session.state, session.trail or {}
	if offer.turn == "next" then
		if state.after then
			table.insert(trail, state.after)
		end
		if #trail > TRAIL_MAX then
			table.remove(trail, 1)
		end
		state.after = offer.argument
	else
		state.after = if offer.turn == "previous" then table.remove(trail) else nil
	end
	session.trail = trail
end

local function act(player: Entity, session: Session, offer: layout.Offer, fields: any): (boolean?, string?)
	local values = {}
	for index, rule in session.rules or {} do
		if table.find(offer.inputs or {}, rule.name) then
			local value, mistake = inputs.read(player, rule, fields[`input_{index}`])
			if mistake then
				return false, `{rule.label}: {mistake}.`
			end
			values[rule.name] = value
		end
	end
	local actions: { [string]: Action } = panels[session.key :: string].actions or {}
	local action = actions[offer.action :: string]
	if not action then
		return false, UNAVAILABLE
	end
	return action(player, offer.argument, values, session.state)
end

local function press(player: Entity, fields: any): boolean
	local session = session_of(player)
	local offer = session.version == fields.version and session.offers and session.offers[fields.button]
	if not session.key then
		-- A crash or a broken connection may have left the client with a panel that has closed.
		player:send("panel_end")
	end
	if not offer then
		return false
	end
	if offer.go then
		replace_state(session, offer.go)
		return show(player, session)
	elseif offer.turn then
		turn_page(session, offer)
		return show(player, session)
	end

	local why = obstacle(player, session.key :: string, session.state)
	if why then
		player:tell(why)
		panel.close(player)
		return false
	end
	session.offers, session.sent = nil, offer.inputs
	player:set("panel", session)
	local is_good, line = act(player, session, offer, fields)

	-- The action may have opened another panel, closed this one, or made a transaction.
	local after = session_of(player)
	after.state = session.state
	if after.version ~= session.version then
		if line then
			player:tell(line)
		end
	elseif after.waiting then
		-- No view now: what it read would become a condition of the transaction.
		player:set("panel", after)
	else
		show(player, after, is_good, line)
	end
	return is_good ~= false
end

local function refresh(player: Entity)
	local key = session_of(player).key
	if key then
		panel.refresh(player, key)
	end
end

local function send_menu(player: Entity)
	player:set("panels", if #menu > 0 then menu else nil)
end

local function register()
	local fields: { [string]: game.Field } = { version = "integer", button = "integer" }
	for index = 1, layout.INPUTS_MAX do
		fields[`input_{index}`] = { kind = "text", max = INPUT_BYTES_MAX, optional = true }
	end
	game.on_request("panel_press", { fields = fields, per_second = PRESSES_PER_SECOND }, press)
	game.on_request("panel_open", { fields = { key = "text" } }, function(player, wanted)
		local definition = panels[wanted.key]
		return definition ~= nil and definition.label ~= nil and panel.open(player, wanted.key)
	end)
	game.on_request("panel_refresh", { per_second = 2 }, refresh)
	game.on_request("panel_close", { per_second = PRESSES_PER_SECOND }, panel.close)
	game.on_done("panel", decided)

	game.property("panels", "owner")
	game.on_enter(function(player)
		panel.close(player)
		send_menu(player)
	end)
	game.on_reload(function(player)
		send_menu(player)
		-- Its buttons may promise what the new scripts do not do.
		refresh(player)
	end)
	game.on_leave(function(player)
		player:set("panel", nil)
		player:set("panels", nil)
	end)
end

--- Defines a panel, as the scripts load.
function panel.add(key: string, definition: Panel)
	local types =
		{ label = "string|nil", when = "function|nil", view = "function", actions = "table|nil", done = "table|nil" }
	local mistake = mistakes.in_fields(definition, types) or panels[key] and "it is defined already"
	if mistake then
		error(`the panel "{key}": {mistake}`, 2)
	end
	if next(panels) == nil then
		register()
	end
	panels[key] = definition
	if definition.label then
		table.insert(menu, { key = key, label = definition.label })
	end
end

--- Gives a kind of NPC a dialogue option with this text. It opens the panel, which then works only
--- while the player is with that NPC.
function panel.offer(kind: string, text: string, key: string)
	local mistake = mistakes.in_kind(kind) or not panels[key] and `there is no panel "{key}"`
	if mistake then
		error(mistake, 2)
	end
	local function open(player: Entity, npc: Entity)
		panel.open(player, key, { npc = npc.id })
	end
	dialogue.add(kind, { start = { options = { { text = text, act = open } } } })
end

return panel

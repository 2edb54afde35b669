--!strict
-- Mail: the panel in which a player reads, writes and takes parcels. letters.luau stores the letters.

local game = require("@tessera")
local items = require("./items")
local letters = require("./letters")
local mistakes = require("./mistakes")
local panel = require("./panel")
local speech = require("./speech")

type Entity = game.Entity
type Letter = letters.Letter

export type Settings = {
	--- The kinds of NPC that open the mailbox. Without any, the game's menu does.
	npcs: { string }?,
	--- The gold that a letter costs. By default it is free.
	postage: number?,
	--- How long a parcel waits before it goes back.
	return_days: number?,
	--- Whether one character takes no letters from another, by their ids. `friends.is_ignoring` fits.
	is_ignoring: ((recipient: string, sender: string) -> boolean)?,
}

local DAY_SECONDS = 24 * 3600
local RETURN_DAYS_DEFAULT = 30
local PAGE_LETTERS = 10
--- With the four other inputs, as many as a panel can have.
local ATTACHMENTS_MAX = 4
--- In one mailbox. It keeps one sender from burying all other mail, and others can still write.
local LETTERS_PER_SENDER_MAX = 20
local TABS = { "Inbox", "Write" }
local GONE = "That letter is no longer there."

local mail = { enclose = letters.enclose }

local function inbox(player: Entity, state: panel.State): panel.View
	local query: game.PageQuery = { sort = "inbox", equal = { player.character }, descending = true }
	query.after, query.limit = state.after, PAGE_LETTERS
	local page, rows = game.page("letters", query), {}
	for index, record in page.records do
		local letter: Letter = record.value
		local subject = { text = letter.subject, tone = if letter.is_unread then nil else "faint" }
		rows[index] = {
			cells = { letter.sender, subject, if letter.has_parcel then "Parcel" else "", { time = letter.sent } },
			buttons = { { text = "Read", action = "read", argument = record.key } },
		}
	end
	local list: panel.Block = { columns = { "From", "Subject", "", "Sent" }, rows = rows, empty = "You have no letters." }
	return { title = "Mail", tabs = TABS, body = { list }, next = page.next }
end

local function reading(key: string, letter: Letter, state: panel.State): panel.View
	local facts: { panel.Row } = { { cells = { "From", letter.sender } }, { cells = { "Sent", { time = letter.sent } } } }
	local body: { panel.Block } = { { heading = letter.subject, text = letter.text, rows = facts } }
	local parcel = if letter.has_parcel then game.container(letters.parcel(key)) else nil
	local slots, next_page = items.page(if parcel then parcel.items else {}, state.after)
	if parcel then
		table.insert(body, { slots = slots, action = "take" })
		if parcel.gold > 0 then
			table.insert(facts, { cells = { "Gold", { gold = parcel.gold } } })
		end
	end
	if letter.returns then
		table.insert(facts, { cells = { "Goes back", { time = letter.returns } } })
	end
	table.insert(body, {
		buttons = {
			{ text = "Take all", action = "take", disabled = not parcel },
			{ text = "Reply", go = { tab = "Write", to = letter.sender }, disabled = not letter.from },
			{ text = "Delete", action = "delete", disabled = parcel ~= nil },
			{ text = "Back", go = { after = state.back } },
		},
	})
	return { title = "Mail", tabs = TABS, body = body, next = next_page }
end

local function can_be_sent(stack: game.Stack): boolean
	return not stack.worn and not stack.bound
end

local function writing(settings: Settings, state: panel.State): { panel.Block }
	local inputs: { panel.Input } = {
		{ name = "to", label = "To", kind = "text", value = state.to },
		{ name = "subject", label = "Subject", kind = "text" },
		{ name = "text", label = "Text", kind = "lines", optional = true },
		{ name = "gold", label = "Gold", kind = "number", optional = true },
	}
	for index = 1, ATTACHMENTS_MAX do
		local name, label = `item_{index}`, `Item {index}`
		local input: panel.Input = { name = name, label = label, kind = "stack", optional = true, filter = can_be_sent }
		table.insert(inputs, input)
	end
	local text = if settings.postage then `Postage is {settings.postage} gold.` else nil
	return { { text = text, inputs = inputs, buttons = { { text = "Send", action = "send" } } } }
end

local function view(settings: Settings, player: Entity, state: panel.State): panel.View
	local letter: Letter? = state.letter and game.record("letters", state.letter)
	if letter then
		return reading(state.letter, letter, state)
	elseif state.letter then
		local back: panel.Button = { text = "Back", go = { after = state.back } }
		return { title = "Mail", tabs = TABS, body = { { text = GONE, buttons = { back } } } }
	elseif state.tab == "Write" then
		return { title = "Mail", tabs = TABS, body = writing(settings, state) }
	end
	return inbox(player, state)
end

--- Why the player cannot write to this character, or nil.
local function obstacle(settings: Settings, player: Entity, to: game.Character): string?
	if to.id == player.character then
		return "You cannot write to yourself."
	elseif settings.is_ignoring and settings.is_ignoring(to.id, player.character :: string) then
		return `{to.name} takes no letters from you.`
	end
	local prefix = letters.prefix(to.id, player.character)
	local kept = game.page("letters", { prefix = prefix, limit = LETTERS_PER_SENDER_MAX })
	if #kept.records == LETTERS_PER_SENDER_MAX then
		return `{to.name} has {LETTERS_PER_SENDER_MAX} letters from you, which is the limit.`
	end
	return nil
end

local function send(settings: Settings, player: Entity, inputs: { [string]: any }): (boolean, string?)
	local to = game.character(inputs.to)
	if not to then
		return false, `Nobody is called {inputs.to}.`
	end
	local why = speech.obstacle(player) or obstacle(settings, player, to)
	if why then
		return false, why
	end

	local goods: { game.Selection } = if (inputs.gold or 0) > 0 then { { gold = inputs.gold } } else {}
	local is_attached = {}
	for index = 1, ATTACHMENTS_MAX do
		local stack: game.Stack? = inputs[`item_{index}`]
		if stack and is_attached[stack.id] then
			return false, "You have picked the same item twice."
		elseif stack then
			is_attached[stack.id] = true
			table.insert(goods, { stack = stack.id, count = stack.count })
		end
	end

	local transaction: game.Transaction = { reason = "mail", take = { gold = settings.postage or 0 } }
	letters.enclose(transaction, {
		to = to,
		sender = player.name,
		from = player.character,
		subject = inputs.subject,
		text = inputs.text,
		move = goods,
	})
	panel.transact(player, transaction, { success = `Your letter to {to.name} is sent.` })
	return true, nil
end

local function read(player: Entity, key: string, _: any, state: panel.State): (boolean, string?)
	local letter: Letter? = game.record("letters", key)
	if not letter then
		return false, GONE
	end
	state.letter, state.back, state.after = key, state.after, nil
	if letter.is_unread then
		letter.is_unread = false
		panel.transact(player, { put = { { table = "letters", key = key, value = letter } } })
	end
	return true, nil
end

--- Takes the stack with this id, or everything. The gold comes with the last stack.
local function take(player: Entity, id: string?, _: any, state: panel.State): (boolean, string?)
	local key = state.letter
	local letter: Letter? = game.record("letters", key)
	local parcel = game.container(letters.parcel(key))
	if not letter or not parcel then
		return false, GONE
	end
	local transaction: game.Transaction = { reason = "mail take" }
	if id and #parcel.items > 1 then
		transaction.move = { { from = parcel.name, stack = id } }
	else
		letter.has_parcel, letter.returns = false, nil
		transaction.move, transaction.close = { { from = parcel.name, all = true } }, { parcel.name }
		transaction.put = { { table = "letters", key = key, value = letter } }
		transaction.remove = { { table = "parcels", key = key } }
	end
	panel.transact(player, transaction)
	return true, nil
end

local function delete(player: Entity, _: any, _: any, state: panel.State)
	local transaction: game.Transaction = { remove = { { table = "letters", key = state.letter } } }
	panel.transact(player, transaction, { success = "The letter is deleted.", state = { after = state.back } })
end

local function mistake_in(settings: Settings): string?
	local types = { npcs = "table|nil", postage = "number|nil", return_days = "number|nil", is_ignoring = "function|nil" }
	return mistakes.in_fields(settings, types)
		or mistakes.in_list("NPC", settings.npcs, mistakes.in_kind)
		or mistakes.in_count("postage", settings.postage)
		or mistakes.in_count("return_days", settings.return_days)
		or if letters.is_set_up() then "it is set up already" else nil
end

function mail.setup(settings: Settings)
	local mistake = mistake_in(settings)
	if mistake then
		error(`the mail: {mistake}`, 2)
	end
	letters.setup((settings.return_days or RETURN_DAYS_DEFAULT) * DAY_SECONDS)

	local npcs: { string } = settings.npcs or {}
	panel.add("mail", {
		label = if #npcs == 0 then "Mail" else nil,
		view = function(player, state)
			return view(settings, player, state)
		end,
		actions = {
			send = function(player, _, inputs)
				return send(settings, player, inputs)
			end,
			read = read,
			take = take,
			delete = delete,
		},
	})
	for _, kind in npcs do
		panel.offer(kind, "Open my mailbox.", "mail")
	end
end

return mail

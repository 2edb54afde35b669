--!strict
-- Conversations: pages of text, with options that lead from one to the next.
--
-- The player's variable "conversation" holds where it is and what it was offered. So a client can
-- only choose among those, and a conversation goes on across a border or a reload.

local game = require("@tessera")
local mistakes = require("./mistakes")

type Entity = game.Entity

export type Option = {
	text: string,
	--- It is offered, and can be chosen, only while this is true.
	when: ((player: Entity, npc: Entity) -> boolean)?,
	act: ((player: Entity, npc: Entity) -> ())?,
	--- The page that follows. With none, the conversation ends.
	to: string?,
}

export type Page = {
	text: (string | (player: Entity, npc: Entity) -> string)?,
	options: { Option }?,
}

type Pages = { [string]: Page }

type Conversation = {
	npc: string,
	range: number,
	--- Both nil once it has ended.
	page: string?,
	offered: { string }?,
}

--- How many cells a player may back away from where it began to talk.
local LEEWAY = 4
local GREETING = "Hello."
local GOODBYE: Option = { text = "Goodbye." }

local dialogue = {}

--- By the kind of NPC.
local trees: { [string]: Pages } = {}

local function options_of(page: string, player: Entity, npc: Entity): { Option }
	local options: { Option } = {}
	local all: { Option } = trees[npc.kind][page].options or {}
	for _, option in all do
		if not option.when or option.when(player, npc) then
			table.insert(options, option)
		end
	end
	if page == "start" or #options == 0 then
		table.insert(options, GOODBYE)
	end
	return options
end

local function show(page: string, player: Entity, npc: Entity, range: number)
	local offered = {}
	for index, option in options_of(page, player, npc) do
		offered[index] = option.text
	end
	local text = trees[npc.kind][page].text or GREETING
	player:set("conversation", { npc = npc.id, range = range, page = page, offered = offered })
	player:send("dialogue", {
		npc = npc.id,
		speaker = npc.name,
		text = if type(text) == "string" then text else (text :: any)(player, npc),
		options = offered,
	})
end

local function finish(player: Entity, conversation: Conversation)
	player:set("conversation", { npc = conversation.npc, range = conversation.range })
	player:send("dialogue_end")
end

local function begin(player: Entity, npc: Entity)
	show("start", player, npc, player:distance(npc) + LEEWAY)
end

local function mistake_in(page: Page, is_page: (string) -> boolean): string?
	local function in_option(option: Option): string?
		local types = { text = "string", when = "function|nil", act = "function|nil", to = "string|nil" }
		return mistakes.in_fields(option, types)
			or if option.to and not is_page(option.to) then `there is no page "{option.to}"` else nil
	end
	return mistakes.in_fields(page, { text = "string|function|nil", options = "table|nil" })
		or mistakes.in_list("option", page.options, in_option)
end

--- Gives a kind of NPC these pages. It opens with "start". Each call adds its options to that page,
--- which is how one NPC can chat, trade and give quests.
function dialogue.add(kind: string, pages: Pages)
	local unknown = mistakes.in_kind(kind)
	if unknown then
		error(unknown, 2)
	end
	if not trees[kind] then
		trees[kind] = { start = {} }
		game.on_interact(kind, begin)
	end
	local tree = trees[kind]
	local function is_page(name: string): boolean
		return pages[name] ~= nil or tree[name] ~= nil
	end

	for name, page in pages do
		local mistake = mistake_in(page, is_page)
		if not mistake and page.text and tree[name] and tree[name].text then
			mistake = "it has a text already"
		elseif not mistake and not page.text and not tree[name] then
			mistake = `"text" is missing`
		end
		if mistake then
			error(`page "{name}" of {kind}: {mistake}`, 2)
		end
		local known: Page = tree[name] or {}
		local options: { Option } = known.options or {}
		for _, option in page.options or {} do
			table.insert(options, option)
		end
		tree[name] = { text = page.text or known.text, options = options }
	end
end

--- Whether the player is alive, and still near this NPC, the last that it spoke to.
function dialogue.is_with(player: Entity, npc: Entity): boolean
	local conversation: Conversation? = player:get("conversation")
	return conversation ~= nil
		and conversation.npc == npc.id
		and player.is_alive
		and player:distance(npc) <= conversation.range
end

local function answer(player: Entity, fields: { npc: Entity, option: number }): boolean
	local npc, conversation = fields.npc, player:get("conversation")
	local chosen = dialogue.is_with(player, npc) and conversation.page and conversation.offered[fields.option]
	if not chosen then
		return false
	end

	-- A reload, or the player's own deeds, may have changed the page since it was shown.
	local tree, page = trees[npc.kind], conversation.page
	local option = tree and tree[page] and options_of(page, player, npc)[fields.option]
	if not tree then
		finish(player, conversation)
	elseif not option or option.text ~= chosen then
		show("start", player, npc, conversation.range)
	else
		-- It ends first, so that a client makes room for whatever the option opens.
		if not option.to then
			finish(player, conversation)
		end
		if option.act then
			option.act(player, npc)
		end
		if option.to then
			show(option.to, player, npc, conversation.range)
		end
	end
	return true
end

game.on_request("answer", { fields = { npc = "entity", option = { kind = "integer", min = 1 } } }, answer)

game.on_leave(function(player)
	player:set("conversation", nil)
end)

return dialogue

--!strict
-- What players see of guilds. It hides the buttons that a rank may not use, but only
-- guild_changes.luau decides what is allowed.

local game = require("@tessera")
local changes = require("./guild_changes")
local panel = require("./panel")
local records = require("./guild_records")
local storage = require("./storage")

type Entity = game.Entity
type Membership = records.Membership

local settings = records.settings

local NAME: panel.Input = { name = "name", label = "Name", kind = "text", min = 2, max = 24 }
local TAG: panel.Input = { name = "tag", label = "Tag", kind = "text", min = 2, max = 4 }
--- With 4 bytes for each, it still fits in a line of chat.
local MESSAGE_CHARACTERS_MAX = 200

local guild_panel = {}

--- Nil if the player can found a guild, and use the vault, where it is.
local function errand(state: panel.State): panel.Block?
	if not settings.npc or state.npc then
		return nil
	end
	return { text = `For this, go to {(game.kind(settings.npc) :: any).name}.`, tone = "faint" }
end

local function vault_of(mine: Membership): storage.Store
	local name, may_withdraw = records.place_of(mine.id), records.may(mine, "withdraw")
	return { name = name, size = settings.vault_size, reason = "guild", is_deposit_only = not may_withdraw }
end

local function outsiders_view(player: Entity, state: panel.State): panel.View
	local rows: { panel.Row } = {}
	for index, invited in records.invitations(player.character :: string) do
		local invitation = invited.invitation
		rows[index] = {
			cells = { invited.guild, `from {invited.inviter}` },
			buttons = {
				{ text = "Accept", action = "accept", argument = invitation.guild },
				{ text = "Decline", action = "decline", argument = invitation.guild },
			},
		}
	end
	local founding: panel.Block = errand(state)
		or {
			text = if settings.fee > 0 then `It costs {settings.fee} gold.` else nil,
			inputs = { NAME, TAG },
			buttons = { { text = "Found a guild", action = "found", argument = settings.fee } },
		}
	founding.heading = "A guild of your own"
	local invitations: panel.Block = { heading = "Invitations", rows = rows, empty = "You have none." }
	return { title = "Guild", body = { invitations, founding } }
end

local function home(mine: Membership): { panel.Block }
	local body: { panel.Block } = {
		{ text = `Your rank: {settings.ranks[mine.rank].name}` },
		{ heading = "Message of the day", text = mine.guild.message or "There is none." },
	}
	if records.may(mine, "announce") then
		local message: panel.Input =
			{ name = "message", label = "Message", kind = "text", max = MESSAGE_CHARACTERS_MAX, optional = true }
		table.insert(body, { inputs = { message }, buttons = { { text = "Set the message", action = "announce" } } })
	end
	if records.may(mine, "invite") then
		local inputs: { panel.Input } = { { name = "guest", label = "Name", kind = "text" } }
		table.insert(body, { inputs = inputs, buttons = { { text = "Invite", action = "invite" } } })
	end
	local exit: panel.Button = if mine.rank == 1
		then { text = "Disband", action = "disband", confirm = "End the guild for all its members?" }
		else { text = "Leave", action = "leave", confirm = "Leave the guild?" }
	table.insert(body, { buttons = { exit } })
	return body
end

local function roster(mine: Membership, after: string?): ({ panel.Block }, string?)
	local page, ids = records.roster(mine.id, after), {}
	for index, record in page.records do
		ids[index] = record.key
	end
	local people: { [string]: game.Character } = if #ids > 0 then game.characters(ids) else {}
	local may_manage = records.may(mine, "kick") or records.may(mine, "promote")
	local rows: { panel.Row } = {}
	for index, record in page.records do
		local person, rank = people[record.key], records.rank_of(record.key, record.value, mine.leader)
		local presence: panel.Cell = if person and person.is_online
			then { text = "Online", tone = "good" }
			else { text = "Away", tone = "faint" }
		local manage: panel.Button = { text = "Manage", go = { tab = "Members", member = record.key } }
		rows[index] = {
			cells = { record.value.name, settings.ranks[rank].name, if person then person.level else "", presence },
			buttons = if may_manage and rank > mine.rank then { manage } else nil,
		}
	end
	return { { columns = { "Name", "Rank", "Level", "" }, rows = rows } }, page.next
end

--- Nil if the character is no longer a member.
local function member_page(mine: Membership, character: string): { panel.Block }?
	local member: records.Member? = game.record("guild_members", character)
	if not member or member.guild ~= mine.id then
		return nil
	end
	local present = records.rank_of(character, member, mine.leader)
	local buttons: { panel.Button } = {}
	for rank, definition in settings.ranks do
		if rank ~= present and (mine.rank == 1 or rank > mine.rank and records.may(mine, "promote")) then
			table.insert(buttons, {
				text = `Make {definition.name}`,
				action = "set_rank",
				argument = { character = character, rank = rank },
				confirm = if rank == 1 then "You will no longer lead the guild. Go on?" else nil,
			})
		end
	end
	if records.may(mine, "kick") then
		table.insert(buttons, { text = "Kick", action = "kick", argument = character, confirm = `Remove {member.name}?` })
	end
	return { { heading = member.name, text = settings.ranks[present].name, buttons = buttons } }
end

local function view(player: Entity, state: panel.State): panel.View
	local mine = records.membership(player.character :: string)
	if not mine then
		return outsiders_view(player, state)
	end
	local body, next_page = state.member and member_page(mine, state.member), nil
	if state.tab == "Vault" then
		local away = errand(state)
		if away then
			body = { away }
		else
			body, next_page = storage.blocks(vault_of(mine), state.after)
		end
	elseif state.tab == "Members" and not body then
		body, next_page = roster(mine, state.after)
	end
	local title = `{mine.guild.name} [{mine.guild.tag}]`
	return { title = title, tabs = { "Guild", "Members", "Vault" }, body = body or home(mine), next = next_page }
end

--- Takes what a function of `changes` gives. With `done`, the guild is told once it has happened.
local function commit(player: Entity, done: string?, outcome: panel.Outcome, change: game.Transaction?, why: string?)
	if change then
		change.done, change.data = done, done and player:get("guild_id")
		panel.transact(player, change, outcome)
	end
	return change ~= nil, why
end

local actions = storage.actions(function(player)
	local mine = records.membership(player.character :: string)
	return mine and vault_of(mine)
end)

function actions.found(player, fee, inputs)
	if fee ~= settings.fee then
		return false, "The fee has changed."
	end
	local refusals = { not_owned = `You need {fee} gold.`, changed = "Somebody took that name or tag just now." }
	local outcome: panel.Outcome = { success = "Your guild is founded.", refusals = refusals, state = {} }
	return commit(player, nil, outcome, changes.found(player, inputs.name, inputs.tag))
end

function actions.invite(player, _, inputs)
	return commit(player, nil, { success = "The invitation is sent." }, changes.invite(player, inputs.guest))
end

function actions.accept(player, id)
	return commit(player, nil, { success = "Welcome to the guild.", state = {} }, changes.accept(player, id))
end

function actions.decline(player, id)
	return commit(player, nil, {}, changes.decline(player, id))
end

function actions.leave(player)
	return commit(player, nil, { success = "You have left the guild.", state = {} }, changes.leave(player))
end

function actions.kick(player, character)
	return commit(player, nil, { success = "Removed.", state = { tab = "Members" } }, changes.kick(player, character))
end

function actions.set_rank(player, wanted)
	local outcome: panel.Outcome = { success = "The rank is changed.", state = { tab = "Members" } }
	return commit(player, nil, outcome, changes.set_rank(player, wanted.character, wanted.rank))
end

function actions.announce(player, _, inputs)
	return commit(player, "announced", { success = "The message is set." }, changes.announce(player, inputs.message))
end

function actions.disband(player)
	local outcome: panel.Outcome = { success = "The guild is disbanded.", refusals = { not_empty = "Empty the vault first." }, state = {} }
	return commit(player, "disbanded", outcome, changes.disband(player))
end

local function announced(_, refusal: game.Reason?, id: string?)
	local guild = id and not refusal and game.record("guilds", id)
	if id and guild and guild.message then
		game.tell(records.place_of(id), `{guild.name}: {guild.message}`)
	end
end

local function disbanded(_, refusal: game.Reason?, id: string?)
	if id and not refusal then
		game.signal(records.place_of(id), "guild_disbanded", id)
	end
end

function guild_panel.add()
	local done = { announced = announced, disbanded = disbanded }
	panel.add("guild", { label = "Guild", view = view, actions = actions, done = done })
	if settings.npc then
		panel.offer(settings.npc, "About guilds.", "guild")
	end
end

return guild_panel

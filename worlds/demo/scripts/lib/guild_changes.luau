--!strict
-- The rules of guilds. Each function gives one transaction, or nil and why the player may not make it.
--
-- Every record that a function reads is a condition of that transaction. So a right that is checked
-- here still holds when the change commits.

local game = require("@tessera")
local friends = require("./friends")
local names = require("./names")
local records = require("./guild_records")
local speech = require("./speech")

type Entity = game.Entity
type Membership = records.Membership
type Change = game.Transaction?

local settings = records.settings

local INVITATION_SECONDS = 7 * 24 * 3600
--- For one guest. They share a record, and a page of the panel.
local INVITATIONS_MAX = 10
--- Every member is told of a new message of the day, even one who ignores its author.
local ANNOUNCEMENT_PAUSE_SECONDS = 60

local NO_RIGHT = "Your rank does not allow that."
local NOT_BELOW = "That is not a member of a lower rank."
local IN_GUILD = "You are in a guild already."

local changes = {}

local function character_of(player: Entity): string
	return player.character :: string
end

local function is_online(character: string): boolean
	local found = game.characters({ character })[character]
	return found ~= nil and found.is_online
end

--- A message that has the character read its membership again, and with `text` tells it why.
---
--- Messages for one who is away would pile up to their limit, so `on_enter` catches up instead. But the
--- character may be logging in, and read its membership just before this change commits. So the player
--- gets a message to look again after the commit.
local function notify(player: Entity, character: string, text: string?)
	if character == player.character or is_online(character) then
		return { to = character, name = "guild_changed", data = { text = text } }
	end
	return { to = character_of(player), name = "guild_relay", data = { to = character, text = text } :: any }
end

--- The hook of the message "guild_relay".
function changes.relay(player: Entity, news: { to: string, text: string? })
	if is_online(news.to) then
		player:transact({ reason = "guild news", post = { notify(player, news.to, news.text) } })
	end
end

local function put_member(character: string, member: records.Member, rank: number): game.Record
	local value = { guild = member.guild, rank = rank, since = member.since, name = member.name }
	return { table = "guild_members", key = character, value = value, owner = character }
end

local function put_newcomer(player: Entity, id: string, rank: number): game.Record
	return put_member(character_of(player), { guild = id, rank = rank, since = game.now(), name = player.name }, rank)
end

local function removal(player: Entity, reason: string, character: string, id: string, text: string?): game.Transaction
	return {
		reason = reason,
		remove = { { table = "guild_members", key = character } },
		add = { { table = "guild_sizes", key = id, field = "count", amount = -1 } },
		post = { notify(player, character, text) },
	}
end

--- The player's membership, if it has this right. Only the leader has "lead".
local function entitled(player: Entity, right: records.Right | "lead"): Membership?
	local mine = records.membership(character_of(player))
	return if mine and records.may(mine, right :: any) then mine else nil
end

local function subordinate(mine: Membership, character: string): records.Member?
	local member = game.record("guild_members", character)
	local is_below = member and member.guild == mine.id and records.rank_of(character, member, mine.leader) > mine.rank
	return if is_below then member else nil
end

function changes.found(player: Entity, name: string, tag: string): (Change, ...string)
	local name_key, tag_key = names.key_of(name), names.key_of(tag)
	local silence = speech.obstacle(player)
	if silence then
		return nil, silence
	elseif not name_key or not tag_key then
		return nil, "A name or a tag may have only letters, digits and single spaces."
	elseif records.membership(character_of(player)) then
		return nil, IN_GUILD
	end
	local keys = { `name/{name_key}`, `tag/{tag_key}` }
	local holders = game.records("guild_names", keys)
	for index, key in keys do
		if holders[key] and records.find(holders[key]) then
			return nil, `Another guild has that {if index == 1 then "name" else "tag"}.`
		end
	end
	local id = `{player.character}-{math.floor(game.now() * 1000)}`
	local transaction: game.Transaction = {
		reason = "guild found",
		take = if settings.fee > 0 then { gold = settings.fee } else nil,
		open = { { name = records.place_of(id), size = settings.vault_size } },
		put = {
			{ table = "guilds", key = id, value = { name = name, tag = tag } },
			{ table = "guild_names", key = keys[1], value = id },
			{ table = "guild_names", key = keys[2], value = id },
			{ table = "guild_sizes", key = id, value = { count = 1 } },
			put_newcomer(player, id, 1),
		},
		post = { notify(player, character_of(player)) },
	}
	return transaction
end

--- The guest's invitation to this guild, if it still holds, and its other invitations.
local function invitations_of(guest: string, id: string): (records.Invitation?, { records.Invitation })
	local found, others = nil, {}
	for _, invited in records.invitations(guest) do
		local invitation = invited.invitation
		if invitation.guild ~= id then
			table.insert(others, invitation)
		elseif records.may(records.membership(invitation.inviter) :: Membership, "invite") then
			found = invitation
		end
	end
	return found, others
end

local function storing(reason: string, guest: string, invitations: { records.Invitation }): game.Transaction
	if #invitations == 0 then
		return { reason = reason, remove = { { table = "guild_invitations", key = guest } } }
	end
	return { reason = reason, put = { { table = "guild_invitations", key = guest, value = invitations, owner = guest } } }
end

function changes.invite(player: Entity, name: string): (Change, ...string)
	local mine, silence = entitled(player, "invite"), speech.obstacle(player)
	if not mine or silence then
		return nil, silence or NO_RIGHT
	end
	local guest = game.character(name)
	if not guest then
		return nil, "Nobody has that name."
	elseif records.membership(guest.id) then
		return nil, `{guest.name} is in a guild already.`
	elseif friends.is_ignoring(guest.id, character_of(player)) then
		return nil, `{guest.name} is ignoring you.`
	end
	local earlier, invitations = invitations_of(guest.id, mine.id)
	if earlier then
		return nil, `{guest.name} is invited already.`
	elseif #invitations >= INVITATIONS_MAX then
		return nil, `{guest.name} has {INVITATIONS_MAX} invitations, which is the limit.`
	end
	table.insert(invitations, { guild = mine.id, inviter = character_of(player), expires = game.now() + INVITATION_SECONDS })
	local transaction = storing("guild invite", guest.id, invitations)
	transaction.post = { notify(player, guest.id, `{player.name} invites you to the guild {mine.guild.name}.`) }
	return transaction
end

function changes.accept(player: Entity, id: string): (Change, ...string)
	if records.membership(character_of(player)) then
		return nil, IN_GUILD
	elseif not invitations_of(character_of(player), id) then
		return nil, "That invitation no longer holds."
	end
	local count = records.count(id)
	if count >= settings.size then
		return nil, `That guild is full: it may have {settings.size} members.`
	end
	local transaction: game.Transaction = {
		reason = "guild join",
		put = { put_newcomer(player, id, #settings.ranks), { table = "guild_sizes", key = id, value = { count = count + 1 } } },
		remove = { { table = "guild_invitations", key = character_of(player) } },
		post = { notify(player, character_of(player)) },
	}
	return transaction
end

function changes.decline(player: Entity, id: string): (Change, ...string)
	local _, others = invitations_of(character_of(player), id)
	return storing("guild decline", character_of(player), others)
end

function changes.leave(player: Entity): (Change, ...string)
	local mine = records.membership(character_of(player))
	if not mine then
		return nil, "You are in no guild."
	elseif mine.rank == 1 then
		return nil, "Pass on the leadership first, or disband the guild."
	end
	return removal(player, "guild leave", character_of(player), mine.id)
end

function changes.kick(player: Entity, character: string): (Change, ...string)
	local mine = entitled(player, "kick")
	if not mine or not subordinate(mine, character) then
		return nil, if mine then NOT_BELOW else NO_RIGHT
	end
	return removal(player, "guild kick", character, mine.id, `{player.name} has removed you from {mine.guild.name}.`)
end

--- Promotes or demotes. Rank 1 passes on the leadership, and the player then has rank 2.
function changes.set_rank(player: Entity, character: string, rank: number): (Change, ...string)
	local mine = entitled(player, if rank == 1 then "lead" else "promote")
	local member = mine and subordinate(mine, character)
	if not mine or not member then
		return nil, if mine then NOT_BELOW else NO_RIGHT
	elseif not settings.ranks[rank] or rank > 1 and rank <= mine.rank then
		return nil, "You can give only a rank below your own."
	end
	local transaction: game.Transaction = {
		reason = "guild rank",
		put = {
			put_member(character, member, rank),
			-- One who leads by succession still has its old rank stored, which the other might now pass.
			put_member(character_of(player), mine.member, if rank == 1 then 2 else mine.rank),
		},
		post = { notify(player, character, `Your rank in {mine.guild.name} is now {settings.ranks[rank].name}.`) },
	}
	return transaction
end

--- Sets the message of the day, or with nil removes it.
function changes.announce(player: Entity, message: string?): (Change, ...string)
	local mine = entitled(player, "announce")
	if not mine then
		return nil, NO_RIGHT
	end
	local guild = table.clone(mine.guild)
	if message then
		local silence = speech.obstacle(player)
		local wait = math.ceil((guild.announced or 0) + ANNOUNCEMENT_PAUSE_SECONDS - game.now())
		if silence or wait > 0 then
			return nil, silence or `The message was set just now. Try again in {wait} s.`
		end
		guild.announced = game.now()
	end
	guild.message = message
	local transaction: game.Transaction =
		{ reason = "guild message", put = { { table = "guilds", key = mine.id, value = guild } } }
	return transaction
end

--- It is refused as "not_empty" while the vault holds anything.
function changes.disband(player: Entity): (Change, ...string)
	local mine = entitled(player, "lead")
	if not mine then
		return nil, NO_RIGHT
	end
	local transaction: game.Transaction = {
		reason = "guild disband",
		close = { records.place_of(mine.id) },
		remove = {
			{ table = "guilds", key = mine.id },
			{ table = "guild_names", key = `name/{names.key_of(mine.guild.name)}` },
			{ table = "guild_names", key = `tag/{names.key_of(mine.guild.tag)}` },
			{ table = "guild_sizes", key = mine.id },
			{ table = "guild_members", key = character_of(player) },
		},
		post = { notify(player, character_of(player)) },
	}
	return transaction
end

return changes

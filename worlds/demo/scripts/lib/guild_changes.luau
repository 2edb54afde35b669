--!strict
-- The rules of guilds. Each function gives one transaction, or nil and why the player may not make it.
--
-- Every record that a function reads is a condition of that transaction. So a right that is checked
-- here still holds when the change commits.

local game = require("@tessera")
local friends = require("./friends")
local names = require("./names")
local records = require("./guild_records")

type Entity = game.Entity
type Membership = records.Membership
type Change = game.Transaction?

local settings = records.settings

local NO_RIGHT = "Your rank does not allow that."
local NOT_BELOW = "That is not a member of a lower rank."
local IN_GUILD = "You are in a guild already."

local changes = {}

local function character_of(player: Entity): string
	return player.character :: string
end

--- Has the character read its membership again, and with `text` tells it why.
local function notify(character: string, text: string?)
	return { to = character, name = "guild_changed", data = { text = text } }
end

local function put_member(character: string, member: records.Member, rank: number)
	local value = { guild = member.guild, rank = rank, since = member.since, name = member.name }
	return { table = "guild_members", key = character, value = value, owner = character }
end

local function put_newcomer(player: Entity, id: string, rank: number)
	return put_member(character_of(player), { guild = id, rank = rank, since = game.now(), name = player.name }, rank)
end

local function removal(reason: string, character: string, id: string, text: string?): game.Transaction
	return {
		reason = reason,
		remove = { { table = "guild_members", key = character } },
		add = { { table = "guild_sizes", key = id, field = "count", amount = -1 } },
		post = { notify(character, text) },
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

function changes.found(player: Entity, name: string, tag: string): (Change, string?)
	local name_key, tag_key = names.key_of(name), names.key_of(tag)
	if not name_key or not tag_key then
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
	return {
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
		post = { notify(character_of(player)) },
	}
end

function changes.invite(player: Entity, name: string): (Change, string?)
	local mine = entitled(player, "invite")
	if not mine then
		return nil, NO_RIGHT
	end
	local guest = game.character(name)
	if not guest then
		return nil, "Nobody has that name."
	end
	local key = `{guest.id}/{mine.id}`
	if records.membership(guest.id) then
		return nil, `{guest.name} is in a guild already.`
	elseif friends.is_ignoring(guest.id, character_of(player)) then
		return nil, `{guest.name} is ignoring you.`
	elseif game.record("guild_invitations", key) then
		return nil, `{guest.name} is invited already.`
	end
	local invitation: records.Invitation = { guild = mine.id, name = mine.guild.name, from = player.name }
	return {
		reason = "guild invite",
		put = { { table = "guild_invitations", key = key, value = invitation, owner = guest.id } },
		post = { notify(guest.id, `{player.name} invites you to the guild {mine.guild.name}.`) },
	}
end

function changes.accept(player: Entity, id: string): (Change, string?)
	local key = `{player.character}/{id}`
	if records.membership(character_of(player)) then
		return nil, IN_GUILD
	elseif not game.record("guild_invitations", key) then
		return nil, "You have no such invitation."
	elseif not records.find(id) then
		return nil, "That guild no longer exists."
	end
	local count = records.count(id)
	if count >= settings.size then
		return nil, `That guild is full: it may have {settings.size} members.`
	end
	return {
		reason = "guild join",
		put = { put_newcomer(player, id, #settings.ranks), { table = "guild_sizes", key = id, value = { count = count + 1 } } },
		remove = { { table = "guild_invitations", key = key } },
		post = { notify(character_of(player)) },
	}
end

function changes.decline(player: Entity, id: string): (Change, string?)
	return { reason = "guild decline", remove = { { table = "guild_invitations", key = `{player.character}/{id}` } } }
end

function changes.leave(player: Entity): (Change, string?)
	local mine = records.membership(character_of(player))
	if not mine then
		return nil, "You are in no guild."
	elseif mine.rank == 1 then
		return nil, "Pass on the leadership first, or disband the guild."
	end
	return removal("guild leave", character_of(player), mine.id)
end

function changes.kick(player: Entity, character: string): (Change, string?)
	local mine = entitled(player, "kick")
	if not mine or not subordinate(mine, character) then
		return nil, if mine then NOT_BELOW else NO_RIGHT
	end
	return removal("guild kick", character, mine.id, `{player.name} has removed you from {mine.guild.name}.`)
end

--- Promotes or demotes. Rank 1 passes on the leadership, and the player then has rank 2.
function changes.set_rank(player: Entity, character: string, rank: number): (Change, string?)
	local mine = entitled(player, if rank == 1 then "lead" else "promote")
	local member = mine and subordinate(mine, character)
	if not mine or not member then
		return nil, if mine then NOT_BELOW else NO_RIGHT
	elseif not settings.ranks[rank] or rank > 1 and rank <= mine.rank then
		return nil, "You can give only a rank below your own."
	end
	return {
		reason = "guild rank",
		put = {
			put_member(character, member, rank),
			-- One who leads by succession still has its old rank stored, which the other might now pass.
			put_member(character_of(player), mine.member, if rank == 1 then 2 else mine.rank),
		},
		post = { notify(character, `Your rank in {mine.guild.name} is now {settings.ranks[rank].name}.`) },
	}
end

--- Sets the message of the day, or with nil removes it.
function changes.announce(player: Entity, message: string?): (Change, string?)
	local mine = entitled(player, "announce")
	if not mine then
		return nil, NO_RIGHT
	end
	local guild = table.clone(mine.guild)
	guild.message = message
	return { reason = "guild message", put = { { table = "guilds", key = mine.id, value = guild } } }
end

--- It is refused as "not_empty" while the vault holds anything.
function changes.disband(player: Entity): (Change, string?)
	local mine = entitled(player, "lead")
	if not mine then
		return nil, NO_RIGHT
	end
	return {
		reason = "guild disband",
		close = { records.place_of(mine.id) },
		remove = {
			{ table = "guilds", key = mine.id },
			{ table = "guild_names", key = `name/{names.key_of(mine.guild.name)}` },
			{ table = "guild_names", key = `tag/{names.key_of(mine.guild.tag)}` },
			{ table = "guild_sizes", key = mine.id },
			{ table = "guild_members", key = character_of(player) },
		},
		post = { notify(character_of(player)) },
	}
end

return changes

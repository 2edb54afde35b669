--!strict
-- What is stored of guilds, and how to read it.
--
-- A member's record belongs to its character, and vanishes when that is deleted. No hook runs then, so
-- nothing else relies on a member: the leader is whoever comes first in the roster.

local game = require("@tessera")

export type Right = "invite" | "kick" | "promote" | "announce" | "withdraw"
export type Rank = { name: string, rights: { Right }? }

--- In "guilds", by the guild's id. An id is never used again, so the records that a disbanded guild's
--- members still have lead nowhere.
export type Guild = { name: string, tag: string, message: string?, announced: number? }
--- In "guild_members", by character. `rank` counts from 1, the highest.
export type Member = { guild: string, rank: number, since: number, name: string }
--- "guild_invitations" has a list of these, by the guest's character. `inviter` is a character too.
export type Invitation = { guild: string, inviter: string, expires: number }
--- An invitation, with the names of its guild and its inviter.
export type Invited = { invitation: Invitation, guild: string, inviter: string }

export type Membership = { id: string, guild: Guild, member: Member, leader: string, rank: number }

export type Settings = { npc: string?, fee: number, size: number, vault_size: number, ranks: { Rank } }

local PAGE_RECORDS_MAX = 100

local records = {}

--- `guild.setup` fills it.
local settings: Settings = {} :: any
records.settings = settings

function records.declare()
	game.table("guilds")
	-- By "name/KEY" and "tag/KEY": the id of the guild that has it.
	game.table("guild_names")
	-- By guild: `count` is at least the number of members. It misses the deletion of a character.
	game.table("guild_sizes")
	game.table("guild_members", { sorts = { roster = { "guild", "rank", "since" } } })
	game.table("guild_invitations")
end

--- The name of the guild's chat channel, and of its vault.
function records.place_of(id: string): string
	return `guild/{id}`
end

function records.roster(id: string, after: string?, limit: number?): game.Page
	return game.page("guild_members", { sort = "roster", equal = { id }, after = after, limit = limit })
end

--- The guild and its leader's character. Nil if it was disbanded, or all its members were deleted.
function records.find(id: string): (Guild?, string?)
	local guild = game.record("guilds", id)
	local first = guild and records.roster(id, nil, 1).records[1]
	if not first then
		return nil, nil
	end
	return guild, first.key
end

--- A reload may have removed the rank that is stored.
function records.rank_of(character: string, member: Member, leader: string): number
	return if character == leader then 1 else math.clamp(member.rank, 2, #settings.ranks)
end

--- Nil if the character is in no guild. A transaction of the same hook is refused if this changes first.
function records.membership(character: string): Membership?
	local member: Member? = game.record("guild_members", character)
	if not member then
		return nil
	end
	local guild, leader = records.find(member.guild)
	if not guild or not leader then
		return nil
	end
	local rank = records.rank_of(character, member, leader)
	return { id = member.guild, guild = guild, member = member, leader = leader, rank = rank }
end

function records.may(mine: Membership, right: Right): boolean
	return mine.rank == 1 or table.find(settings.ranks[mine.rank].rights or {}, right) ~= nil
end

--- Oldest first. It leaves out those that have expired, and those whose guild or inviter is gone.
function records.invitations(character: string): { Invited }
	local stored: { Invitation } = game.record("guild_invitations", character) or {}
	local ids, inviters, live = {}, {}, {}
	for index, invitation in stored do
		ids[index], inviters[index] = invitation.guild, invitation.inviter
	end
	local guilds, members = game.records("guilds", ids), game.records("guild_members", inviters)
	for _, invitation in stored do
		local guild, inviter = guilds[invitation.guild], members[invitation.inviter]
		if invitation.expires > game.now() and guild and inviter and inviter.guild == invitation.guild then
			table.insert(live, { invitation = invitation, guild = guild.name, inviter = inviter.name })
		end
	end
	return live
end

--- How many places are taken. A guild that seems full is counted afresh, since members may have been deleted.
function records.count(id: string): number
	local stored = game.record("guild_sizes", id).count
	if stored < settings.size then
		return stored
	end
	local count, after: string? = 0, nil
	repeat
		local page = records.roster(id, after, PAGE_RECORDS_MAX)
		count += #page.records
		after = page.next
	until not after or count >= settings.size
	return count
end

return records

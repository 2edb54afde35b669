--!strict
-- Guilds. guild_records.luau has what is stored, guild_changes.luau the rules, and guild_panel.luau
-- what players see. This file sets them up, and keeps each player's tag and chat in step.
--
-- The variables "guild" and "guild_id" are copies, for clients and for hooks that cannot read records.
-- No right depends on them.

local game = require("@tessera")
local changes = require("./guild_changes")
local guild_panel = require("./guild_panel")
local mistakes = require("./mistakes")
local panel = require("./panel")
local records = require("./guild_records")

type Entity = game.Entity

export type Settings = {
	--- A kind of NPC. With it, players found a guild and use its vault only there.
	npc: string?,
	--- The gold that founding costs.
	fee: number?,
	--- The most members.
	size: number?,
	--- In stacks.
	vault_size: number?,
	--- The highest first. The first is the leader's, and has every right. Newcomers get the last.
	ranks: { records.Rank }?,
}

local RIGHTS = { "invite", "kick", "promote", "announce", "withdraw" }
local DEFAULTS: records.Settings = {
	fee = 0,
	size = 500,
	vault_size = 100,
	ranks = {
		{ name = "Leader" },
		{ name = "Officer", rights = RIGHTS :: any },
		{ name = "Member", rights = { "withdraw" } },
		{ name = "Recruit" },
	},
}
--- A guild that seems full is counted in one hook, which can read 1,024 records in 16 rounds.
local MEMBERS_MAX = 800
--- The most that a container holds.
local VAULT_STACKS_MAX = 256

local guild = {}

guild.membership = records.membership
guild.may = records.may

--- With nil, the player is in no guild.
local function show_membership(player: Entity, mine: records.Membership?)
	local old: string? = player:get("guild_id")
	if old and not (mine and mine.id == old) then
		player:leave(records.place_of(old))
	end
	if mine then
		player:join(records.place_of(mine.id), "guild")
	end
	player:set("guild_id", mine and mine.id)
	player:set("guild", mine and mine.guild.tag)
end

local function catch_up(player: Entity): records.Membership?
	local mine = records.membership(player.character :: string)
	show_membership(player, mine)
	return mine
end

--- Tells what has happened while the player was away.
local function greet(player: Entity)
	local was_member = player:get("guild_id") ~= nil
	local mine = catch_up(player)
	if mine then
		if mine.guild.message then
			player:tell(`{mine.guild.name}: {mine.guild.message}`)
		end
		return
	elseif was_member then
		player:tell("You are no longer in a guild.")
	end
	for _, invited in records.invitations(player.character :: string) do
		player:tell(`{invited.inviter} invites you to the guild {invited.guild}.`)
	end
end

local function register()
	records.declare()
	game.property("guild", "public")
	game.on_enter(greet)
	game.on_message("guild_relay", changes.relay)
	game.on_message("guild_changed", function(player, change: { text: string? })
		catch_up(player)
		if change.text then
			player:tell(change.text)
			panel.refresh(player, "guild")
		end
	end)
	game.on_message("guild_disbanded", function(player, id: string)
		if player:get("guild_id") == id then
			show_membership(player, nil)
			player:tell("Your guild has been disbanded.")
		end
	end)
end

local function mistake_in(given: Settings): string?
	local function in_right(right: string): string?
		return if table.find(RIGHTS, right) then nil else `there is no right "{right}"`
	end
	local function in_rank(rank: records.Rank): string?
		return mistakes.in_fields(rank, { name = "string", rights = "table|nil" })
			or mistakes.in_list("right", rank.rights, in_right)
	end
	local types =
		{ npc = "string|nil", fee = "number|nil", size = "number|nil", vault_size = "number|nil", ranks = "table|nil" }
	return mistakes.in_fields(given, types)
		or mistakes.in_kind(given.npc)
		or mistakes.in_count("fee", if given.fee == 0 then nil else given.fee)
		or mistakes.in_count("size", given.size, MEMBERS_MAX)
		or mistakes.in_count("vault_size", given.vault_size, VAULT_STACKS_MAX)
		or mistakes.in_list("rank", given.ranks, in_rank)
		or if given.ranks and #given.ranks < 2 then "there must be at least 2 ranks" else nil
end

--- Gives the world guilds.
function guild.setup(given: Settings)
	local settings: any = records.settings
	local mistake = mistake_in(given) or next(settings) and "they are set up already"
	if mistake then
		error(`guilds: {mistake}`, 2)
	end
	for _, source: any in { DEFAULTS, given } do
		for name, value in source do
			settings[name] = value
		end
	end
	register()
	guild_panel.add()
end

return guild

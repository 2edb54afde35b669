--!strict
-- The world of the society benchmark: the library with its defaults, and a short cut to a deep page.

local game = require("@tessera")
local auction = require("./lib/auction")
local guild = require("./lib/guild")
local leaderboard = require("./lib/leaderboard")
local mail = require("./lib/mail")
local panel = require("./lib/panel")

local MEMBER_RANK = 3

mail.setup({})
auction.setup({})
guild.setup({})
leaderboard.add("kills", { title = "Kills" })

game.on_request("kit", { fields = { gold = "integer" } }, function(player, wanted)
	player:transact({ give = { gold = wanted.gold } })
end)

--- The cursor that "Next" would reach after thousands of presses: the one after the record that has
--- `value` in the sort's last field.
local function cursor_at(name: string, sort: string, equal: { game.Value }, value: number, descending: boolean): string
	local query: game.PageQuery = { sort = sort, equal = equal, descending = descending, limit = 1 }
	if descending then
		query.max = value
	else
		query.min = value
	end
	return game.page(name, query).next or error(`nothing follows {value} in "{name}"`)
end

local function state_at(player: game.Entity, key: string, value: number): panel.State
	if key == "guild" then
		local member = game.record("guild_members", player.character :: string)
		return { tab = "Members", after = cursor_at("guild_members", "roster", { member.guild, MEMBER_RANK }, value, false) }
	elseif key == "mail" then
		return { after = cursor_at("letters", "inbox", { player.character }, value, true) }
	elseif key == "auction" then
		return { after = cursor_at("lots", "price", {}, value, false) }
	end
	return { from = cursor_at("scores", "top", { "kills" }, value, true) }
end

game.on_request("seek", { fields = { key = "text", value = "number" } }, function(player, wanted)
	player:set("deep", state_at(player, wanted.key, wanted.value))
end)

-- This does what a press of "Next" does. The smallest lists have one page, and so no such button.
game.on_request("open_deep", { fields = { key = "text" } }, function(player, wanted)
	return panel.open(player, wanted.key, player:get("deep"))
end)

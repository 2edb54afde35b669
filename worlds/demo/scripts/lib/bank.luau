--!strict
-- The bank: each character has one container of its own, which any banker opens.

local game = require("@tessera")
local mistakes = require("./mistakes")
local panel = require("./panel")
local storage = require("./storage")

export type Settings = {
	--- The kinds of NPC that open it.
	npcs: { string },
	--- In stacks.
	size: number?,
}

local SIZE_DEFAULT = 48
--- No container holds more stacks.
local SIZE_MAX = 256

local bank = {}

local status = { is_set_up = false }

local function mistake_in(settings: Settings): string?
	return mistakes.in_fields(settings, { npcs = "table", size = "number|nil" })
		or mistakes.in_list("NPC", settings.npcs, mistakes.in_kind)
		or mistakes.in_count("size", settings.size, SIZE_MAX)
end

function bank.setup(settings: Settings)
	local mistake = mistake_in(settings) or status.is_set_up and "it is set up already"
	if mistake then
		error(`the bank: {mistake}`, 2)
	end
	status.is_set_up = true

	local function store_of(player: game.Entity): storage.Store
		local size = settings.size or SIZE_DEFAULT
		return { name = `bank/{player.character}`, size = size, owner = player.character, reason = "bank" }
	end
	panel.add("bank", {
		view = function(player, state)
			local body, next_page = storage.blocks(store_of(player), state.after)
			return { title = "Bank", body = body, next = next_page }
		end,
		actions = storage.actions(store_of),
	})
	for _, kind in settings.npcs do
		panel.offer(kind, "Open my bank.", "bank")
	end
end

return bank

--!strict
-- Players gather from each prop of props.toml.

local game = require("@tessera")

type Source = { yields: string, tool: string? }

local EXPERIENCE = 3

local function name_of(item: string): string
	return assert(game.item(item), `there is no item "{item}"`).name
end

for _, kind in game.keys("props") do
	local source: Source = game.data("props", kind)
	local found = `You gather: {name_of(source.yields)}.`

	game.on_interact(kind, function(player: game.Entity, prop: game.Entity): boolean
		if source.tool and player:count(source.tool) == 0 then
			player:tell(`You need a tool: {name_of(source.tool)}.`)
			return false
		end
		-- Of all the players who claim one prop, only one gets the goods.
		player:transact({
			reason = "gathering",
			claim = prop,
			give = { [source.yields] = 1 },
			experience = EXPERIENCE,
			done = "gathered",
			data = found,
		})
		return true
	end)
end

game.on_done("gathered", function(player: game.Entity, refusal: game.Reason?, found: string)
	if not refusal then
		player:tell(found)
	end
end)

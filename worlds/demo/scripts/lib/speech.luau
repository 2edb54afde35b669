--!strict
-- The server keeps a muted player out of chat. Words that a script passes on, it must check itself.

local game = require("@tessera")

local speech = {}

--- Why the player's words may not be passed to others, or nil. It reads the database.
function speech.obstacle(player: game.Entity): string?
	local id = player.character :: string
	return if game.characters({ id })[id].is_muted then "You are muted." else nil
end

return speech

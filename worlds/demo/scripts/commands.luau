--!strict
-- Chat commands. scripts/hound.luau has one more.

local game = require("@tessera")

local HELP = {
	"Sergeant Osric, in the plaza's north-west, teaches skills. He has a hound for you, and a king to kill.",
	"Garrick, in the south-east, needs an escort. There is ore just beyond him.",
	"Warden Hild has work in the streets, and in the barrow below them.",
	"/roll rolls a die for all who are near. /dismiss sends your hound away.",
}

game.on_command("help", "everyone", function(player)
	for _, line in HELP do
		player:tell(line)
	end
end)

game.on_command("roll", "everyone", function(player)
	-- A notice, since a player could type any line of speech.
	local line = `{player.name} rolls {math.random(100)} of 100.`
	player:tell(line)
	for index, other in player:near(10, "player") do
		-- A hook may give only 256 commands.
		if index <= 100 then
			other:tell(line)
		end
	end
end)

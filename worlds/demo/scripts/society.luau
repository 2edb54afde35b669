--!strict
-- Guilds, friends, and the registrar's boards and daily work.

local game = require("@tessera")
local dialogue = require("./lib/dialogue")
local friends = require("./lib/friends")
local guild = require("./lib/guild")
local leaderboard = require("./lib/leaderboard")
local quests = require("./lib/quests")

dialogue.add("registrar", { start = { text = "Charters, vaults, and a day's honest work." } })

guild.setup({ npc = "registrar", fee = 100 })
friends.setup()

leaderboard.add("rats", { title = "Rats slain" })

game.on_kill("rat", function(player)
	leaderboard.score(player, "rats", 1)
end)

quests.add("pelts", {
	title = "Today's pelts",
	giver = "registrar",
	text = "Charters are written on hide, and I never have enough. Bring me three wolf pelts.",
	thanks = "I will need more tomorrow.",
	goals = { { collect = "wolf_pelt", count = 3 } },
	reward = { gold = 30 },
	daily = true,
	reset_hour = 4,
})

--!strict
-- The smith makes arms and refines them. Whether made or looted, they may have affixes.

local affixes = require("./lib/affixes")
local crafting = require("./lib/crafting")
local dialogue = require("./lib/dialogue")
local leaderboard = require("./lib/leaderboard")
local refining = require("./lib/refining")

local WEAPONS = { "rusty_sword", "hunting_bow", "bone_staff", "kings_blade" }

dialogue.add("smith", { start = { text = "Bring me bones and hides, and I will make you something." } })

affixes.add({
	items = WEAPONS,
	chance = 0.4,
	prefixes = {
		{ text = "Keen", bonus = { attack = 1 }, weight = 4 },
		{ text = "Savage", bonus = { attack = 3 } },
	},
	suffixes = {
		{ text = "of the Bear", bonus = { health = 15 } },
		{ text = "of the Owl", bonus = { mana = 15 } },
	},
})

crafting.add("smith", {
	title = "Brenna's workshop",
	recipes = {
		{ item = "hunting_bow", cost = { old_bone = 2, wolf_pelt = 1, gold = 20 } },
		{ item = "wolfskin_boots", cost = { wolf_pelt = 6, gold = 10 } },
		{ item = "stoneskin_potion", count = 2, cost = { old_bone = 3, health_potion = 2 } },
		{ item = "copper_helm", cost = { copper_ore = 5 } },
	},
})

leaderboard.add("refining", { title = "Finest weapon", keep = "best" })

refining.add("smith", {
	title = "Brenna's forge",
	items = WEAPONS,
	levels = {
		{ chance = 1, cost = { gold = 10 }, bonus = { attack = 1 } },
		{ chance = 0.75, cost = { gold = 20 }, bonus = { attack = 1 } },
		{ chance = 0.5, cost = { gold = 40, old_bone = 1 }, bonus = { attack = 2 }, failure = "lower" },
		{ chance = 0.3, cost = { gold = 80, old_bone = 2 }, bonus = { attack = 3 }, failure = "break" },
	},
	on_success = function(player, transaction, plus)
		leaderboard.include(transaction, player, "refining", plus)
	end,
})

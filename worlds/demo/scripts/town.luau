--!strict
-- The people of the plaza.

local game = require("@tessera")
local dialogue = require("./lib/dialogue")
local quests = require("./lib/quests")
local shop = require("./lib/shop")

quests.add("rats", {
	title = "Rats in the streets",
	giver = "warden",
	text = "The streets round the plaza crawl with rats. Kill five, and bring me two tails for the clerk.",
	thanks = "That is a start, and the clerk has his proof.",
	goals = { { kill = "rat", count = 5 }, { collect = "rat_tail", count = 2 } },
	reward = { gold = 40, stoneskin_potion = 1 },
	experience = 60,
})

quests.add("barrow", {
	title = "What lies below",
	giver = "warden",
	receiver = "herald",
	text = "The rats were fleeing something. Go down into the barrow with a friend, end it, and tell the herald.",
	thanks = "The town will sleep tonight.",
	goals = { { kill = "barrow_lord" } },
	reward = { gold = 150, chain_mail = 1 },
	experience = 300,
	when = function(player)
		return quests.is_done(player, "rats")
	end,
})

dialogue.add("warden", {
	start = {
		text = function(player)
			return `Well met, {player.name}. There is work here for anyone with a weapon.`
		end,
		options = {
			{ text = "Where is the barrow?", to = "barrow" },
			{
				text = "I am hurt.",
				when = function(player)
					return player.health < player.health_max
				end,
				act = function(player)
					player:heal(player.health_max)
				end,
				to = "healed",
			},
		},
	},
	barrow = {
		text = "Under the first house west of the plaza, north of the road. The stairs are in its back room.",
		options = { { text = "One more thing.", to = "start" }, { text = "Thank you." } },
	},
	healed = { text = "Hold still. There." },
})

dialogue.add("merchant", { start = { text = "Potions, arms, and a fair price for whatever you drag in." } })

shop.add("merchant", {
	title = "Odo's stall",
	wares = {
		{ item = "health_potion", buy = 10, sell = 3 },
		{ item = "mana_potion", buy = 10, sell = 3 },
		{ item = "stoneskin_potion", buy = 25, sell = 8 },
		{ item = "rusty_sword", buy = 30, sell = 10 },
		{ item = "leather_vest", buy = 45, sell = 15 },
		{ item = "rat_tail", sell = 2 },
		{ item = "wolf_pelt", sell = 6 },
		{ item = "old_bone", sell = 4 },
		{ item = "copper_ore", sell = 3 },
	},
})

dialogue.add("herald", {
	start = {
		text = function()
			local slayer = game.variable("first_slayer")
			return if slayer
				then `Hear ye! {slayer} was the first to slay the Barrow Lord.`
				else "Nobody has slain the Barrow Lord. The first to do it goes on my roll for ever."
		end,
	},
})

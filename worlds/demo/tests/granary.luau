local t = require("@tessera/test")

local DOOR = { x = 273, y = 221 }

local function fight_until_brood(player, king)
	player:fight(king, {
		done = function()
			return #player:near("brood_rat") == 2
		end,
	})
end

t.test("a new warrior with a hound beats the king, whose brood goes with him", function()
	local ada = t.player("Ada", { at = DOOR, learned = { "call_hound" }, variables = { quest_rat_king = {} } })
	ada:cast("call_hound")
	ada:find("hound")
	local king = ada:find("rat_king")
	fight_until_brood(ada, king)
	ada:expect_chat("To me, my brood!")
	t.equal(ada:find("brood_rat").owner, king)
	ada:fight("brood_rat")
	ada:fight("brood_rat")
	fight_until_brood(ada, king)
	ada:fight(king)
	ada:expect_chat("The Rat King slain: 1/1")
	t.wait(1)
	t.equal(ada:near("brood_rat"), {})
end)

t.test("the king sends his brood away once his foe has fled, and can call it again", function()
	local ada = t.player("Ada", { at = DOOR, experience = 350 })
	fight_until_brood(ada, ada:find("rat_king"))
	ada:walk_to({ x = 290, y = 238 })
	t.wait(10)
	ada:walk_to(DOOR)
	local king = ada:find("rat_king")
	t.equal({ king.health, #ada:near("brood_rat") }, { king.health_max, 0 })
	fight_until_brood(ada, king)
	assert(king.is_alive)
end)

local t = require("@tessera/test")

--- A player who neither dodges nor hits critically, unless `bonus` says so, and outlasts the test.
local function fighter(name, class, at, bonus)
	local steady = { critical = -100, dodge = -100, health = 1000 }
	return t.player(name, { class = class, at = at, bonuses = { steady = steady, test = bonus } })
end

local function first_hit(victim, cause)
	return t.wait_until(function()
		for _, hit in victim:hits() do
			if hit.cause == cause then
				return hit
			end
		end
		return nil
	end)
end

t.test("strength adds to a slash", function()
	local ada = fighter("Ada", "knight", "vale/ashes")
	local hit = first_hit(ada:fight("imp"), "slash")
	t.equal(hit.damage, 6 + 12 / 2)
	t.equal(hit.label, nil)
end)

t.test("a critical hit does double damage", function()
	local ada = fighter("Ada", "knight", "vale/ashes", { critical = 200 })
	local hit = first_hit(ada:fight("imp"), "slash")
	t.equal(hit.damage, 24)
	t.equal(hit.label, "critical")
end)

t.test("a spider dodges some attacks, but not all", function()
	local ada = fighter("Ada", "knight", "vale/webs", { attack = -100, strength = -12 })
	local missed = {}
	for _, hit in ada:fight("spider"):hits() do
		missed[hit.missed] = true
	end
	t.equal(missed, { [true] = true, [false] = true })
end)

t.test("an imp resists half of a firebolt", function()
	local ada = fighter("Ada", "mage", "vale/ashes")
	t.equal(first_hit(ada:fight("imp"), "firebolt").damage, (10 + 12 / 2) / 2)
end)

t.test("a resistance weakens poison, by at most three quarters", function()
	local ada = fighter("Ada", "knight", "vale/webs", { poison_resistance = 500 })
	t.equal(first_hit(ada, "poisoned").damage, 1)
end)

t.test("a tonic halves the damage of fire", function()
	local bonuses = { steady = { dodge = -100 } }
	local ada = t.player("Ada", { items = { fire_tonic = 1 }, bonuses = bonuses })
	ada:use("fire_tonic")
	ada:walk_to("vale/ashes")
	t.equal(first_hit(ada, "spark").damage, (10 - ada.defence) / 2)
end)

t.test("intellect adds to healing", function()
	local ada = t.player("Ada", { class = "mage", learned = { "mend" } })
	local bob = t.player("Bob", { health = 1 })
	ada:cast("mend", bob)
	t.equal(bob:heals(), { { cause = "mend", health = 20 + 12 / 2 } })
end)

t.test("a shield bash stuns an imp", function()
	local ada = t.player("Ada", { at = "vale/ashes", learned = { "shield_bash" } })
	local imp = ada:find("imp")
	ada:fight(imp, {
		skill = "shield_bash",
		done = function()
			return imp:has_buff("stunned")
		end,
	})
	assert(imp:has_buff("stunned"))
end)

t.test("the ogre stuns players, and cannot be stunned", function()
	local bonuses = { steady = { dodge = -100 } }
	local ada = t.player("Ada", { at = "vale/lair", learned = { "shield_bash" }, bonuses = bonuses })
	local ogre = ada:find("ogre")
	first_hit(ada, "stomp")
	t.refused("too_early", function()
		ada:cast("shield_bash", ogre)
	end)

	t.wait(3)
	ada:cast("shield_bash", ogre)
	assert(first_hit(ogre, "shield_bash").damage > 0 and not ogre:has_buff("stunned"))
end)

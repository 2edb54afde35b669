local t = require("@tessera/test")

t.test("stats and skills", function()
	local ada = t.player("Ada", {
		learned = { "sweep" },
		bonuses = { points = { strength = 5, speed = 1 } },
		stacks = { { item = "ring", bonus = { strength = 2 } } },
		faction = "wild",
	})
	ada:equip("ring")
	t.equal({ ada:stat("strength"), ada:stat("health"), ada.faction }, { 10, 100, "wild" })
	t.equal(ada:stat("speed"), t.player("Bob"):stat("speed") + 1)
	t.equal(ada:items()[1].bonus, { strength = 2 })
	t.equal({ ada:skills(), ada:knows("feint") }, { { "mend", "sweep" }, false })
end)

t.test("healing oneself and a friend", function()
	local ada, bob = t.player("Ada", { health = 10 }), t.player("Bob", { health = 10 })
	ada:cast("mend")
	ada:cast("mend", ada)
	ada:cast("mend", bob)
	t.equal({ ada:stacks("calm"), bob:stacks("calm") }, { 2, 1 })
	t.equal(bob:heals(), { { cause = "mend", health = 5 } })
end)

t.test("cones, lines and misses", function()
	local ada = t.player("Ada", { learned = { "sweep", "feint" } })
	local deer = ada:find("deer")
	t.equal({ deer.faction, deer.is_monster, deer.is_prop }, { "wild", true, false })
	ada:cast("sweep", { x = 0, y = 2 })
	ada:cast("feint", "yard/east")
	t.equal(deer:hits(), { { source = ada.id, cause = "feint", damage = 0, missed = true } })
	t.equal(ada:fight(deer):hits()[2].cause, "sweep")
end)

t.test("pets, props and hiding", function()
	local ada, bob = t.player("Ada"), t.player("Bob")
	ada:say("/summon")
	t.equal({ #ada:pets(), #bob:pets(), bob:find("hound").owner }, { 1, 0, ada })
	t.refused("unknown_command", function()
		ada:say("/nonsense")
	end)

	local vein = bob:find("vein")
	t.equal({ vein.is_prop, vein.faction }, { true })
	bob:interact(vein)
	t.equal({ bob.bag, bob:sees(vein) }, { { gold = 1 }, false })

	assert(ada:sees(bob))
	bob:say("/hide")
	t.equal({ bob.is_hidden, ada:sees(bob), bob:sees(ada) }, { true, false, true })
end)

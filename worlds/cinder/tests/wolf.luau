local t = require("@tessera/test")

local function ranger_with_wolf()
	local ada = t.player("Ada", { class = "ranger", learned = { "call_wolf" } })
	ada:cast("call_wolf")
	return ada, ada:find("wolf")
end

t.test("the wolf follows its ranger, and joins the fight", function()
	local ada, wolf = ranger_with_wolf()
	ada:walk_to("vale/ashes")
	-- Both imps may attack, and the wolf takes on either.
	local imps = ada:near("imp")
	ada:fight("imp")
	local bite
	for _, imp in imps do
		for _, hit in imp:hits() do
			bite = if hit.cause == "bite" then hit else bite
		end
	end
	t.equal(bite, { source = wolf.id, cause = "bite", damage = 6, missed = false })
end)

t.test("a second call replaces the wolf", function()
	local ada, first = ranger_with_wolf()
	t.skip(20)
	ada:cast("call_wolf")
	t.wait(1)
	t.equal({ #ada:near("wolf"), first.is_in_view }, { 1, false })
end)

t.test("the wolf comes back at log-in", function()
	local ada = ranger_with_wolf()
	ada:log_out()
	ada:log_in()
	t.equal(ada:find("wolf").owner, ada)
end)

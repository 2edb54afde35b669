local t = require("@tessera/test")

local function with_hound(at)
	local ada = t.player("Ada", { at = at, learned = { "call_hound" } })
	ada:cast("call_hound")
	ada:find("hound")
	return ada
end

t.test("a hound joins its owner's fight", function()
	local ada = with_hound({ x = 290, y = 255 })
	local hound, rat = ada:find("hound"), ada:find("rat")
	ada:fight(rat)
	local bites = 0
	for _, hit in rat:hits() do
		bites += if hit.source == hound.id then 1 else 0
	end
	assert(bites > 0)
	t.wait(1)
	t.equal(ada.experience, 10)
end)

t.test("it follows through a portal, and a second call replaces it", function()
	local ada = with_hound({ x = 234, y = 248 })
	ada:walk_to({ x = 234, y = 246 })
	t.wait_until(function()
		return ada.space == "barrow" and #ada:pets() == 1
	end)
	local first = ada:pets()[1].id
	t.skip(30)
	ada:cast("call_hound")
	t.wait(2)
	assert(#ada:pets() == 1 and ada:pets()[1].id ~= first)
end)

t.test("it is back at each log-in, until it is dismissed", function()
	local ada = with_hound({ x = 255, y = 255 })
	ada:log_out()
	ada:log_in()
	t.equal(ada:find("hound").owner, ada)
	ada:say("/dismiss")
	t.wait(1)
	t.equal(ada:pets(), {})
	ada:log_out()
	ada:log_in()
	t.wait(1)
	t.equal(ada:pets(), {})
end)

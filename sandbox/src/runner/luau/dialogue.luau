--!strict
-- The client's side of the library's dialogue.

local base, Time, Players, News = require("./base"), require("./time"), require("./players"), require("./news")
local fail, show, Player = base.fail, base.show, Players.Player

function News.followers.dialogue(own: Players.Own, page: any)
	own.dialogue = page
end

function News.followers.dialogue_end(own: Players.Own)
	own.dialogue = nil
end

function Player.choose(self: any, option: string)
	base.check_type(option, "string", "an option")
	local own = Players.own_of(self)
	local page = Time.await(function()
		return News.read(own) and own.dialogue
	end) or fail(`{own.name} is in no dialogue`)
	local chosen = table.find(page.options, option)
	for index, text in page.options do
		chosen = chosen or if string.find(text, option, 1, true) then index else nil
	end
	if not chosen then
		fail(`there is no option with {show(option)} among {show(page.options)}`)
	end
	News.forget_events(own, "dialogue")
	Player.request(self, "answer", { npc = page.npc, option = chosen })
end

--!strict
-- The events and the lines of chat that a player has got.

local base, Time, Players = require("./base"), require("./time"), require("./players")
local fail, show, check_type = base.fail, base.show, base.check_type
local Player, own_of = Players.Player, Players.own_of

type Own = Players.Own
type News = Players.News
--- The news that a test asks for. `field` tells events from chat.
type Wanted = { field: "event" | "text", what: string, is_it: (News) -> boolean }

--- Long enough for news from another node, even by way of its heartbeat.
local SILENCE_SECONDS = 1
--- Of the news that a failure lists.
local NEWS_SHOWN_MAX = 5

--- By an event's name, what keeps track of the state that such events describe.
local followers: { [string]: (own: Own, fields: any) -> () } = {}

local function read(own: Own): { News }
	for _, news in Players.ask(own, "news") do
		table.insert(own.news, news)
		local follow = followers[news.event]
		if follow then
			follow(own, news.fields)
		end
	end
	return own.news
end

local function take(own: Own, wanted: Wanted): News?
	for index, news in read(own) do
		if wanted.is_it(news) then
			return table.remove(own.news, index)
		end
	end
	return nil
end

local function event(name: string): Wanted
	check_type(name, "string", "an event's name")
	local function is_it(news: News): boolean
		return news.event == name
	end
	return { field = "event", what = `event {show(name)}`, is_it = is_it }
end

local function line(text: string): Wanted
	check_type(text, "string", "the text")
	local function is_it(news: News): boolean
		return news.text ~= nil and string.find(news.text, text, 1, true) ~= nil
	end
	return { field = "text", what = `line with {show(text)}`, is_it = is_it }
end

local function await(own: Own, wanted: Wanted, seconds: number?): News?
	return Time.await(function()
		return take(own, wanted)
	end, seconds)
end

local function expect(own: Own, wanted: Wanted, seconds: number?): News
	local found = await(own, wanted, seconds)
	if found then
		return found
	end
	local others = {}
	for _, news: any in own.news do
		others[#others + 1] = news[wanted.field]
	end
	local last = table.move(others, math.max(1, #others - NEWS_SHOWN_MAX + 1), #others, 1, {})
	return fail(`{own.name} got no {wanted.what}{if #last > 0 then `, but did get {show(last)}` else ""}`)
end

local function expect_none(own: Own, wanted: Wanted, seconds: number?)
	local found = await(own, wanted, seconds or SILENCE_SECONDS)
	if found then
		fail(`{own.name} was to get no {wanted.what}, but got {show(found.text or found.fields)}`)
	end
end

function Player.expect_event(self: any, name: string, seconds: number?): any
	return expect(own_of(self), event(name), seconds).fields
end

function Player.expect_chat(self: any, text: string, seconds: number?): string?
	return expect(own_of(self), line(text), seconds).text
end

function Player.expect_no_event(self: any, name: string, seconds: number?)
	expect_none(own_of(self), event(name), seconds)
end

function Player.expect_no_chat(self: any, text: string, seconds: number?)
	expect_none(own_of(self), line(text), seconds)
end

local function forget_events(own: Own, name: string)
	while take(own, event(name)) do
	end
end

return { followers = followers, read = read, forget_events = forget_events }

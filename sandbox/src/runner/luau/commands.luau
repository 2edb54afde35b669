--!strict
-- The sending of commands, and the commands that need nothing more: requests, chat and parties.

local base, Time, Refusals, Players = require("./base"), require("./time"), require("./refusals"), require("./players")
local fail, show, check_type, await = base.fail, base.show, base.check_type, Time.await
local Player, own_of, ask, status_of = Players.Player, Players.own_of, Players.ask, Players.status_of

type Own = Players.Own

--- Long enough for an effect to cross a border and its news to come back.
local SETTLING_SECONDS = 0.3

local function settle()
	Time.wait(SETTLING_SECONDS)
end

--- Gives the result code.
local function send(own: Own, command: string, fields: any?): string
	if not own.is_online then
		fail(`{own.name} has logged out`)
	end
	local all = fields or {}
	all.command = command
	local number = ask(own, "command", all)
	local code = await(function()
		return ask(own, "result", { number = number })
	end)
	local ending = not code and status_of(own).ending
	return code or fail(`{own.name}'s {command} got no answer{if ending then `: disconnected as {ending}` else ""}`)
end

--- Lets the news of a command come, and fails unless it was accepted.
local function conclude(own: Own, what: string, code: string)
	settle()
	if code ~= "ok" then
		Refusals.refuse(`{own.name}'s {what}`, code)
	end
end

local function perform(player: any, command: string, fields: any?)
	local own = own_of(player)
	conclude(own, command, send(own, command, fields))
end

function Player.request(self: any, name: string, fields: any?)
	local own, plain = own_of(self), {}
	check_type(fields or {}, "table", "a request's fields")
	for key, value in fields or {} do
		plain[key] = if Players.is_entity(value) then value.id else value
	end
	conclude(own, `request {show(name)}`, send(own, "request", { name = name, fields = plain }))
end

function Player.say(self: any, text: string, channel: string?)
	perform(self, "say", { text = text, channel = channel or "near" })
end

function Player.say_in(self: any, label: string, text: string)
	check_type(label, "string", "a channel's label")
	perform(self, "say_in", { to = label, text = text })
end

function Player.whisper(self: any, to: any, text: string)
	perform(self, "whisper", { to = if type(to) == "string" then to else own_of(to).name, text = text })
end

function Player.invite(self: any, guest: any)
	perform(self, "invite", { name = own_of(guest).name })
end

function Player.accept(self: any, inviter: any)
	perform(self, "accept", { host = status_of(own_of(inviter)).character })
end

function Player.leave_party(self: any)
	perform(self, "leave_party")
end

function Player.respawn(self: any)
	perform(self, "respawn")
end

return { send = send, settle = settle, conclude = conclude, perform = perform }

--!strict
-- Making, muting and deleting a character, and logging in and out.

local base, Time, Players, Commands = require("./base"), require("./time"), require("./players"), require("./commands")
local host, fail, Player, own_of = base.host, base.fail, Players.Player, Players.own_of

--- A body lingers for as long as it is in a fight.
local LEAVING_SECONDS = 300
local CHARACTER_FIELDS = base.set_of("class at items stacks experience health variables learned bonuses faction")
local STACK_FIELDS = base.set_of("item count data bonus bound")

function Player.log_out(self: any)
	local own = own_of(self)
	Commands.perform(self, "log_out")
	own.is_online = false
	local has_left = Time.await(function()
		return not Players.ask(own, "is_in_world")
	end, LEAVING_SECONDS)
	if not has_left then
		fail(`{own.name} did not leave the world`)
	end
	Commands.settle()
end

function Player.log_in(self: any)
	local own = own_of(self)
	if own.is_online then
		fail(`{own.name} is in the world already`)
	end
	own.connection, own.is_online = host("enter", { name = own.name }), true
	own.news, own.dialogue, own.panel = {}, nil, nil
	-- A whole turn of the run with borders, so that the next player enters on the other node.
	Time.wait(1)
end

function Player.delete(self: any)
	local own, character = own_of(self), self.character
	if own.is_online then
		Player.log_out(self)
	end
	host("delete", { name = own.name, character = character })
end

local function set_muted(player: any, is_muted: boolean)
	host("mute", { character = player.character, is_muted = is_muted })
	-- For the gateway to hear of it.
	Time.wait(1)
end

function Player.mute(self: any)
	set_muted(self, true)
end

function Player.unmute(self: any)
	set_muted(self, false)
end

local function player(name: string, character: any?): any
	Time.check_playing()
	base.check_fields(character or {}, CHARACTER_FIELDS, "a character")
	local fields = table.clone(character or {})
	base.check_type(fields.stacks or {}, "table", "`stacks`")
	for _, stack in fields.stacks or {} do
		base.check_fields(stack, STACK_FIELDS, "a stack")
	end
	base.check_type(fields.learned or {}, "table", "`learned`")
	for _, skill in fields.learned or {} do
		base.know("skill", skill)
	end
	if fields.faction then
		base.know("faction", fields.faction :: string)
	end
	fields.name, fields.place, fields.at = name, fields.at, nil
	host("create", fields)
	local made = Players.new(name)
	Player.log_in(made)
	return made
end

return { player = player }
